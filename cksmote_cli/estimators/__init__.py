"""The two methods as scikit-learn style samplers. They run the same passes as the commands."""

from cksmote_cli.estimators.samplers import CKSMOTE, KMeansSMOTE

__all__ = ["CKSMOTE", "KMeansSMOTE"]
