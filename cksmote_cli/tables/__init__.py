"""CSV and Parquet, in and out: locations, dialects, pieces of files, and atomic outputs."""
