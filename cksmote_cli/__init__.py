"""Balance the classes of a table with K-means SMOTE or C-K-SMOTE."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cksmote_cli.estimators import CKSMOTE, KMeansSMOTE

__version__ = "0.1.0"
__all__ = ["CKSMOTE", "KMeansSMOTE", "__version__"]


def __getattr__(name: str) -> Any:
    # The estimators import scikit-learn, which would triple the command line's start-up.
    if name in __all__:
        from cksmote_cli import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
