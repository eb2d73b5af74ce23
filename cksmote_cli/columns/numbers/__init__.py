"""How numbers are written in cells: reading them, their precision, and spelling new ones."""
