"""Divide rows into training and test rows, keeping copies and each subject's rows together."""
