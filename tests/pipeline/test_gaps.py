"""A class gets longer gaps only where short ones would round back to its real rows."""

import numpy as np
import pandas as pd

from tests.samples import load, save


def counts_table(highest):
    """Each row has a text of its own, so it can be repeated only by its own new rows."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, highest, (1500, 4)), columns=list("abcd"))
    return table.assign(note=[f"note {n}" for n in range(1500)], label=["x"] * 1200 + ["y"] * 300)


def gaps_and_repeats(cksmote, method, table):
    report = cksmote.report(method, save(table), "--provenance", "trace.csv")
    return load("trace.csv").gap, report["classes"][1]["repeats"] / 900


def test_small_counts_get_gaps_up_to_halfway_and_so_fewer_repeats(cksmote, method, monkeypatch):
    gaps, repeats = gaps_and_repeats(cksmote, method, counts_table(12))
    assert 0.45 < gaps.max() < 0.5
    monkeypatch.setattr("cksmote_cli.pipeline.gaps.MAX_REPEAT_SHARE", 1)
    assert repeats < 0.7 * gaps_and_repeats(cksmote, method, counts_table(12))[1]


def test_large_counts_keep_the_short_gaps(cksmote, method):
    gaps, repeats = gaps_and_repeats(cksmote, method, counts_table(200))
    assert gaps.max() < 0.2
    assert repeats < 0.1
