"""Role inference: decide from a sample what each column is."""
