"""Generated tables of pure noise, in which only a leak lets a model find the class."""

import numpy as np
import pandas as pd


def noise(n_rows, seed=0):
    """Two measurements; a fifth of the rows, at random, have the class `b`."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n_rows, 2)).round(5), columns=["f0", "f1"])
    return table.assign(label=np.where(rng.permutation(n_rows) < n_rows // 5, "b", "a"))


def repeated():
    """200 rows three times over, shuffled."""
    return pd.concat([noise(200)] * 3).sample(frac=1, random_state=0, ignore_index=True)


def visits():
    """Four rows for each of 150 patients, alike but never equal, shuffled."""
    patients = noise(150).assign(patient_id=np.arange(5000, 5150))
    table = pd.concat([patients.assign(f0=(patients.f0 + n / 1e5).round(5)) for n in range(4)])
    return table.sample(frac=1, random_state=0, ignore_index=True)
