"""Read a folder of data sets: KEEL's own `.dat` files, ARFF files, or CSV with the class last."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.execution.executor import Executor
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.source import Source

# If a set is there in several forms, the last of these is read.
EXTENSIONS = (".zip", ".arff", ".dat", ".csv")
NUMBER_TYPES = (None, DeclaredType.BOUNDED_NUMBER)


def find_sets(folder: Path) -> dict[str, Path]:
    """Return the file of each set by its name, in the order of the files' names."""
    paths = {path.stem: path for ending in EXTENSIONS for path in folder.glob(f"*{ending}")}
    return dict(sorted(paths.items(), key=lambda entry: entry[1]))


def read_set(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Return the features and the classes, without the rows that have a missing cell."""
    if path.suffix == ".csv":
        rows = pd.read_csv(path).dropna(ignore_index=True)
        return rows.iloc[:, :-1], rows.iloc[:, -1]
    with Source([str(path)]) as source, Executor(1) as executor:
        table = source.open(ReadOptions(), executor)
        rows = pa.Table.from_batches(piece.read().cells for piece in table.pieces).to_pandas()
    rows = rows.dropna(ignore_index=True)
    label = rows.columns[-1 if table.declared_label is None else table.declared_label]
    features = {}
    for index, name in enumerate(rows.columns):
        declared = table.declared_types.get(index)
        if name != label and declared is not DeclaredType.UNUSED:
            features[name] = pd.to_numeric(rows[name]) if declared in NUMBER_TYPES else rows[name]
    return pd.DataFrame(features), rows[label]
