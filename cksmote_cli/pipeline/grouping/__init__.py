"""Which rows must stay on one side of a split: copies of a row, and the rows of one subject."""
