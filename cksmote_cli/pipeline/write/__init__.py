"""The last pass: copy the original rows, then build and append the new ones."""
