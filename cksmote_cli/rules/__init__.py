"""Find the rules that a table's real rows obey, and make new rows obey them too.

`search.py` lists the kinds of rule, one module each, and `enforce.py` applies them. They work on
NumPy arrays, which `reader.py` makes of a table's cells.
"""
