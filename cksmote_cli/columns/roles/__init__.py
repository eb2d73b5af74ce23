"""One module for each role of a column. `protocol` says what it holds; `registry` lists them."""
