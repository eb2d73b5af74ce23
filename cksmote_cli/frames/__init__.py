"""Turn the caller's arrays and data frames into Arrow, and the result back into the same kind."""
