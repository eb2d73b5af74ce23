"""The tables that the speed benchmarks run on: generated ones, and real ones made longer."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

SLICE_ROWS = 500_000
SMOTE_NEIGHBORS = 5
LEVELS = {"region": 8, "plan": 3, "channel": 5, "device": 12}


@dataclass(frozen=True)
class Spec:
    """Each class is a mixture of `n_blobs` Gaussian blobs. Values have six decimals.

    `mixed` turns half the columns into integers and adds four of text. With `n_distinct`, rows
    are drawn from that many.
    """

    n_rows: int
    n_columns: int
    minority: float = 0.05
    suffix: str = ".csv"
    mixed: bool = False
    quoted: bool = False
    n_classes: int = 2
    n_blobs: int = 6
    n_distinct: int | None = None

    def file(self, folder: Path, seed: int) -> Path:
        stem = "-".join(str(value) for name, value in vars(self).items() if name != "suffix")
        path = folder / f"{stem}-{seed}{self.suffix}"
        if not path.exists():
            table = self._generate(np.random.default_rng(seed))
            if self.suffix == ".parquet":
                table.write_parquet(path, compression="snappy")
            else:
                compression = "gzip" if self.suffix.endswith(".gz") else "uncompressed"
                quoting = "non_numeric" if self.quoted else "necessary"
                table.write_csv(path, quote_style=quoting, compression=compression)
        return path

    def _generate(self, rng: np.random.Generator) -> pl.DataFrame:
        centres = rng.normal(0, 1.5, (self.n_classes * self.n_blobs, self.n_columns))
        if self.n_blobs == 1:
            centres[:] = 0
        n_rows = self.n_distinct or self.n_rows
        sizes = [min(SLICE_ROWS, n_rows - start) for start in range(0, n_rows, SLICE_ROWS)]
        table = pl.concat([self._rows(size, centres, rng) for size in sizes])
        return table[rng.integers(n_rows, size=self.n_rows)] if self.n_distinct else table

    def _rows(self, n_rows: int, centres: np.ndarray, rng: np.random.Generator) -> pl.DataFrame:
        label = np.where(
            rng.random(n_rows) < self.minority, rng.integers(1, self.n_classes, n_rows), 0
        )
        blob = label * self.n_blobs + rng.integers(self.n_blobs, size=n_rows)
        values = centres[blob] + rng.normal(size=(n_rows, self.n_columns))
        columns = {f"x{at}": column.round(6) for at, column in enumerate(values.T)}
        if self.mixed:
            for name in list(columns)[::2]:
                columns[name] = (columns[name] * 20 + 100).astype(np.int64)
            for name, n_levels in LEVELS.items():
                level = (blob + rng.geometric(0.4, n_rows)) % n_levels
                columns[name] = np.array([f"{name} {n}" for n in range(n_levels)])[level]
        return pl.DataFrame(columns | {"label": label})


@dataclass(frozen=True)
class RealTable:
    """A public table with its label renamed. With `n_rows`, that many are drawn from its rows."""

    source: Path
    label: str
    n_rows: int | None = None

    def file(self, folder: Path, seed: int) -> Path:
        path = folder / f"{self.source.stem}-{self.n_rows}-{seed}.csv"
        if not path.exists():
            table = pl.read_csv(self.source, infer_schema=False, null_values=["NA", "NULL"])
            table = table.rename({self.label: "label"}).drop_nulls("label")
            # Plain SMOTE refuses a class that has fewer rows than it wants neighbours.
            table = table.filter(pl.len().over("label") > SMOTE_NEIGHBORS)
            if self.n_rows:
                table = table.sample(self.n_rows, with_replacement=True, seed=seed)
            table.write_csv(path)
        return path
