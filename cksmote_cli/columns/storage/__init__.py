"""Choose Parquet types for the text columns of a CSV file, and convert cells to them."""
