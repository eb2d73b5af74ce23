"""The failures that a user can mend. Each message says what is wrong, where, and what to change."""


class CksmoteError(ValueError):
    exit_code = 1


class DataError(CksmoteError):
    """The data or the disk is at fault."""


class UsageError(CksmoteError):
    """The options are at fault."""

    exit_code = 2
