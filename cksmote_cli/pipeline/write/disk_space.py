"""Refuse, before it is written, an output that cannot fit its disk."""

import os
import shutil
import stat
from collections import Counter
from dataclasses import dataclass

from cksmote_cli.errors import DataError
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.write.destinations import Destinations
from cksmote_cli.pipeline.write.size_estimate import ample_bytes, minimum_bytes
from cksmote_cli.tables.outputs import Output

# Most file systems keep up to this share for the root user, and do not report it as free.
_ROOT_RESERVE = 0.05
_MEGABYTE = 10**6


@dataclass(frozen=True)
class _Disk:
    device: int
    free_bytes: int


def check_disk_space(plan: SamplingPlan, destinations: Destinations) -> None:
    """Fail if a lower bound on the size of the new rows exceeds the free space."""
    growing = [each.output for each in (destinations.main, destinations.provenance) if each]
    disks = {output: _disk_of(output) for output in growing}
    ample = ample_bytes(plan)
    if all(disk is None or ample <= disk.free_bytes for disk in disks.values()):
        return

    needed_by_device: Counter[int] = Counter()
    for output, n_bytes in minimum_bytes(plan, destinations).items():
        disk = disks[output]
        if disk is None:
            continue
        needed_by_device[disk.device] += n_bytes
        needed = needed_by_device[disk.device]
        if needed > disk.free_bytes:
            n_new = int(plan.n_new_rows.sum())
            n_rows = n_new + int(plan.prepared.kept_sizes.sum())
            raise DataError(
                f"Cannot write {output.target.name}: {n_rows:,} rows were asked for, {n_new:,} of "
                f"them new. They take at least {needed / _MEGABYTE:,.0f} MB, and the disk has "
                f"{disk.free_bytes / _MEGABYTE:,.0f} MB free. "
                "Lower --ratio or --count, or make room."
            )


def _disk_of(output: Output) -> _Disk | None:
    """Return the output's disk, or None for a pipe, a store or a disk that tells no size."""
    place = output.draft.path if output.draft else output.descriptor
    if place is None or not output.target.is_local:
        return None
    try:
        status, usage = os.stat(place), shutil.disk_usage(place)
    except (OSError, TypeError):  # Windows takes no descriptor
        return None
    is_on_disk = output.draft is not None or stat.S_ISREG(status.st_mode)
    if not usage.total or not is_on_disk:
        return None
    reserve = 0
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        reserve = min(usage.total - usage.used - usage.free, int(_ROOT_RESERVE * usage.total))
    return _Disk(status.st_dev, usage.free + reserve)
