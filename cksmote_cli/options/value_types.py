"""The kinds of value that options take. Each converts and checks what a user gave."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Final

from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted

AUTO: Final = "auto"
# The most rows that any option may ask for.
MAX_ROWS = 10**12
# A message writes a number beyond this with an exponent, or not at all.
_LONG_NUMBER = 10**15


@dataclass(frozen=True)
class ValueType(ABC):
    """`metavar` stands for the value in the help."""

    metavar: str = ""

    @abstractmethod
    def convert(self, flag: str, value: Any) -> Any:
        """Return the value to use for what was given, or raise `UsageError`."""

    def as_arguments(self, flag: str, value: Any) -> list[str]:
        """Return the command-line words that give `value`."""
        is_whole = isinstance(value, float) and value.is_integer() and value < _MAX_SPELLED_OUT
        return [flag, AUTO if value is None else str(int(value) if is_whole else value)]

    def as_typed(self, key: str, value: Any) -> Any:
        """Return a config file's value as the command line would give it, or raise `UsageError`."""
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise UsageError(f"{key} must be one number, or one text in quotes.")
        return str(value)


# A larger whole number reads better with an exponent.
_MAX_SPELLED_OUT = 1e15


class Switch(ValueType):
    """A flag that turns something on."""

    def convert(self, flag: str, value: Any) -> bool:
        return bool(value)

    def as_arguments(self, flag: str, value: Any) -> list[str]:
        return [flag] if value else []

    def as_typed(self, key: str, value: Any) -> Any:
        if not isinstance(value, bool):
            raise UsageError(f"{key} must be true or false, without quotes.")
        return value


class OnOff(Switch):
    """A pair of flags, such as `--scale` and `--no-scale`. Without either, it is automatic."""

    @staticmethod
    def off_flag(flag: str) -> str:
        return "--no-" + flag.removeprefix("--")

    def as_arguments(self, flag: str, value: Any) -> list[str]:
        return [flag if value else self.off_flag(flag)]


class Text(ValueType):
    def convert(self, flag: str, value: Any) -> Any:
        return value


class Repeated(ValueType):
    """A flag that may be given several times."""

    def convert(self, flag: str, value: Any) -> Any:
        return (value,) if isinstance(value, str) else tuple(value)

    def as_arguments(self, flag: str, value: Any) -> list[str]:
        return [word for each in value for word in (flag, str(each))]

    def as_typed(self, key: str, value: Any) -> Any:
        items = value if isinstance(value, list) else [value]
        return [Text().as_typed(f"{key}: each item", each) for each in items]


@dataclass(frozen=True, kw_only=True)
class Choice(ValueType):
    """One of `choices`, which may be the members of a `StrEnum`."""

    choices: Sequence[str]

    def convert(self, flag: str, value: Any) -> str:
        for choice in self.choices:
            if choice == value:
                return choice
        listed = " or ".join(quoted(str(choice)) for choice in self.choices)
        raise UsageError(f"{flag} must be {listed}, not {quoted(str(value))}.")


@dataclass(frozen=True, kw_only=True)
class Number(ValueType):
    """A number from `minimum` to `maximum`, or one of `words`.

    The word `auto` gives None, unless it is not the default and so has to be told from it.

    Each maximum is far above any use, and below where arithmetic overflows or a run never ends.
    """

    maximum: int
    minimum: int = 0
    excludes_minimum: bool = False
    is_whole: bool = False
    words: tuple[str, ...] = ()
    auto_is_default: bool = True

    def convert(self, flag: str, value: Any) -> Any:
        if isinstance(value, str):
            if value in self.words:
                return None if value == AUTO and self.auto_is_default else value
            value = self._parse(flag, value)
        if not isinstance(value, Integral if self.is_whole else Real) or not self._allows(value):
            raise self._out_of_range(flag, value)
        return value

    @property
    def _kind(self) -> str:
        return "a whole number" if self.is_whole else "a number"

    def _parse(self, flag: str, text: str) -> float:
        try:
            return int(text) if self.is_whole else float(text)
        except ValueError:
            allowed = " or ".join([self._kind, *self.words])
            raise UsageError(f"{flag} must be {allowed}, not {quoted(text)}.") from None

    def _allows(self, value: Any) -> bool:
        if self.excludes_minimum and value == self.minimum:
            return False
        return bool(self.minimum <= value <= self.maximum)

    def _out_of_range(self, flag: str, value: Any) -> UsageError:
        lower = f"above {self.minimum}" if self.excludes_minimum else f"of at least {self.minimum}"
        upper = f"{self.maximum:,}" if self.maximum < _LONG_NUMBER else f"{self.maximum:.0e}"
        is_long = isinstance(value, int) and abs(value) > _LONG_NUMBER
        given = "" if is_long else f", not {value!r}"
        return UsageError(f"{flag} must be {self._kind} {lower}{given}. The limit is {upper}.")


class ClassCounts(Repeated):
    """A number of rows for each class: a mapping, or `CLASS=N` several times."""

    def convert(self, flag: str, value: Any) -> dict[Any, int]:
        if isinstance(value, Mapping):
            rows = Number(maximum=MAX_ROWS, is_whole=True)
            return {name: rows.convert(flag, count) for name, count in value.items()}
        return dict(self._parse(flag, pair) for pair in value)

    def as_arguments(self, flag: str, value: Any) -> list[str]:
        return super().as_arguments(flag, [f"{name}={count}" for name, count in value.items()])

    def as_typed(self, key: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            value = [f"{name}={count}" for name, count in value.items()]
        return super().as_typed(key, value)

    @staticmethod
    def _parse(flag: str, pair: str) -> tuple[str, int]:
        name, equals, count = pair.rpartition("=")  # the class may be <=50K
        if not (equals and count.isascii() and count.isdigit()):
            raise UsageError(f"{flag} takes CLASS=N, such as fraud=5000, not {quoted(pair)}.")
        if float(count) > MAX_ROWS:  # int() refuses thousands of digits
            raise UsageError(f"{flag} asks for more than {MAX_ROWS:,} rows, which is the limit.")
        return name, int(float(count))
