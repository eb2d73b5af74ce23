"""The methods. NumPy in, NumPy out: nothing here knows a file, a column or a terminal."""
