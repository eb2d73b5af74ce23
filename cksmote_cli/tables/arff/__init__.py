"""Weka's dense ARFF, and KEEL's `.dat` files, which add ranges and name the output.

`header.py` reads the declarations, `cells.py` has the grammar of a row, `piece.py` parses a range
of lines, `reader.py` opens a table, and `writer.py` writes. Every cell stays text, as in CSV.
"""
