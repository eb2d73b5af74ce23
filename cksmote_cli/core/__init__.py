"""The oversampling methods. NumPy in, NumPy out: nothing here knows a file, column or terminal.

`method.py` defines the four steps of a method, and `steps.py` runs them. Shapes in docstrings use
n for rows, d for dimensions and k for clusters.
"""
