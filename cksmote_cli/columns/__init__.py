"""What cells mean: the label, each column's role, distances between rows, and new cells."""
