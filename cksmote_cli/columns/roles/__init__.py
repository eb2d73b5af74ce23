"""One module for each role of a column. `protocol` says what it holds; `registry` lists them."""

# OLD NAMES
from cksmote_cli.columns.column import Column

__all__ = ["Column"]
# END OF OLD NAMES
