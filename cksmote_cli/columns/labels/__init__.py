"""The label column: which one it is, its classes, and how many new rows each class gets."""
