"""Make the cells of new rows from the real rows that they come from."""
