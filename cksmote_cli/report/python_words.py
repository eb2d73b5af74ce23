"""Reword what the commands say for a caller in Python, who has parameters and no flags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

# A flag, with its value if that is a number, and the space before another flag.
_FLAG = re.compile(
    r"""(?<![\w'"-])(?P<flag>--[a-z][a-z0-9-]*)"""
    r"(?: (?P<number>\d+(?:\.\d+)?(?:e[-+]\d+)?)(?P<space> (?=--))?)?"
)
_PHRASES = {
    "kmeans-smote --clusters 1": "KMeansSMOTE(clusters=1)",
    "--report FILE.html": "report_.whole",
    "the sample weights in weight, and not on that column": "the weights in sample_weight_",
}


@dataclass(frozen=True)
class PythonWords:
    """Rewords a message. `names` has the parameter for each flag, and other flags stay."""

    names: Mapping[str, str]

    def __call__(self, message: str) -> str:
        for phrase, in_python in _PHRASES.items():
            message = message.replace(phrase, in_python)
        return _FLAG.sub(self._as_parameter, message)

    def _as_parameter(self, match: re.Match[str]) -> str:
        name = self.names.get(match["flag"])
        if name is None:
            return match[0]
        if match["number"] is None:
            return name
        return f"{name}={match['number']}{', ' if match['space'] else ''}"
