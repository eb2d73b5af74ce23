"""The Python interface: `fit_resample` on arrays and DataFrames."""

from cksmote_cli.samplers.estimators import CKSMOTE, KMeansSMOTE

__all__ = ["CKSMOTE", "KMeansSMOTE"]
