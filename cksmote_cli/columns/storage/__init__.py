"""Choose Parquet types for the text columns of a CSV file, and convert cells to them."""

# OLD NAMES
from cksmote_cli.columns.storage.convert import stored_as
from cksmote_cli.columns.storage.decimals import ANY_DECIMAL, DecimalSize
from cksmote_cli.columns.storage.fit import Fit, candidate_types, find_fit

__all__ = ["ANY_DECIMAL", "DecimalSize", "Fit", "candidate_types", "find_fit", "stored_as"]
# END OF OLD NAMES
