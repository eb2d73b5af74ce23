"""What the report finds out for itself, from samples of the real and the new rows."""
