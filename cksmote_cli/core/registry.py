"""The methods that there are. Each gets a command, and a place in `inspect` and `evaluate`."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from cksmote_cli.options.methods import CanopyOptions, KMeansOptions, MethodOptions

if TYPE_CHECKING:
    from cksmote_cli.core.method import Method

# A method's class is given by name, so that listing the commands does not import NumPy.
METHODS: dict[type[MethodOptions], str] = {
    KMeansOptions: "cksmote_cli.core.kmeans_smote:KMeansSmote",
    CanopyOptions: "cksmote_cli.core.ck_smote:CkSmote",
}


def method_class(options: MethodOptions) -> "type[Method[Any]]":
    """Return the method that takes these options."""
    method: type[Method[Any]] = resolve_name(METHODS[type(options)])
    return method
