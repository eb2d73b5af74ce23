"""What the header of a text file, such as ARFF, can say of a column."""

from enum import Enum, auto


class DeclaredType(Enum):
    """A column's type according to its file. A plain number column needs none."""

    NOMINAL = auto()  # only the listed values are allowed
    TEXT = auto()
    DATE = auto()
    BOUNDED_NUMBER = auto()  # only numbers in a range are allowed
    UNUSED = auto()  # neither an input nor the output of a model
