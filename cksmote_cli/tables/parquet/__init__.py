"""Parquet. `reader.py` opens files as pieces that fit in memory, and `writer.py` writes them."""
