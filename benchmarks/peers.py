"""What cksmote is timed against. Each runs as a process of its own:

python benchmarks/peers.py polars|codes|pandas|floor INPUT OUTPUT [BYTES]
"""

import sys


def polars(source: str, target: str) -> None:
    """The fastest script that a user can assemble: polars around plain SMOTE or SMOTENC."""
    import polars as pl
    from imblearn.over_sampling import SMOTE, SMOTENC

    table = pl.read_parquet(source) if source.endswith(".parquet") else pl.read_csv(source)
    features = table.drop("label")
    levels = {
        name: features[name].unique().sort() for name in features.select(pl.col(pl.String)).columns
    }
    coded = features.with_columns(pl.col(name).rank("dense") - 1 for name in levels)
    sampler = SMOTE(random_state=0)
    if levels:
        sampler = SMOTENC([features.columns.index(name) for name in levels], random_state=0)
    X, y = sampler.fit_resample(coded.to_numpy(), table["label"].to_numpy())
    balanced = pl.DataFrame(X, schema=features.columns, orient="row")
    decoded = [values.gather(balanced[name].cast(pl.Int64)) for name, values in levels.items()]
    balanced = balanced.with_columns(*decoded, label=y)
    if target.endswith(".parquet"):
        balanced.write_parquet(target, compression="snappy")
    else:
        balanced.write_csv(target, compression="gzip" if target.endswith(".gz") else "uncompressed")


def codes(source: str, target: str) -> None:
    """The fastest script for a real table: number the texts, fill the gaps, and run plain SMOTE.

    SMOTENC would be sounder, and takes many times as long.
    """
    import polars as pl
    from imblearn.over_sampling import SMOTE

    table = pl.read_csv(source, infer_schema_length=None)
    features = table.drop("label").with_columns(pl.col(pl.String).fill_null(""))
    texts = features.select(pl.col(pl.String)).columns
    coded = features.with_columns(pl.col(texts).rank("dense") - 1).cast(pl.Float64)
    filled = coded.fill_nan(None).fill_null(strategy="mean").fill_null(0)
    classes = table["label"].unique().sort()
    X, y = SMOTE(random_state=0).fit_resample(
        filled.to_numpy(), table["label"].rank("dense").to_numpy() - 1
    )
    balanced = pl.DataFrame(X, schema=features.columns, orient="row")
    decoded = [
        features[name].unique().sort().gather(balanced[name].round().cast(pl.Int64))
        for name in texts
    ]
    balanced.with_columns(*decoded, classes.gather(y)).write_csv(target)


def pandas(source: str, target: str) -> None:
    """The usual script, with the threshold lowered so that it may find a cluster."""
    import pandas as pd
    from imblearn.over_sampling import KMeansSMOTE

    table = pd.read_parquet(source) if source.endswith(".parquet") else pd.read_csv(source)
    sampler = KMeansSMOTE(cluster_balance_threshold=0.1, random_state=0)
    X, y = sampler.fit_resample(table.drop(columns="label"), table["label"])
    balanced = X.assign(label=y)
    (balanced.to_parquet if target.endswith(".parquet") else balanced.to_csv)(target, index=False)


def floor(source: str, target: str, n_bytes: str) -> None:
    """Import cksmote's libraries, parse the file, and write as many bytes as cksmote does."""
    import pyarrow.compute
    import pyarrow.csv
    import typer  # noqa: F401

    if source.endswith(".parquet"):
        import pyarrow.parquet

        pyarrow.parquet.ParquetFile(source).read()
    else:
        pyarrow.csv.read_csv(source)
    block = memoryview(bytes(1 << 22))
    with open(target, "wb") as stream:
        for start in range(0, int(n_bytes), len(block)):
            stream.write(block[: int(n_bytes) - start])


if __name__ == "__main__":
    peers = {each.__name__: each for each in (polars, codes, pandas, floor)}
    peers[sys.argv[1]](*sys.argv[2:])
