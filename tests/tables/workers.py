"""Workers that read files as a cluster's do, without a copy, but in this process."""

from types import SimpleNamespace

REMOTE = SimpleNamespace(is_remote=True, map=map, check_reachable=lambda _: None)
