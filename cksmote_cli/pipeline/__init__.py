"""The passes over a table: survey, fit, assign, plan, write. Each is a pure function of a chunk."""
