"""A table that the cache does not hold is streamed, so memory does not grow with the file."""

import re
import subprocess
import sys

import pytest

from tests.samples import floats, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")

MB = 1 << 20
# The peak that `getrusage` gives would start from that of the process that runs the tests.
SCRIPT = """
import atexit, pathlib
from cksmote_cli.cli import app, process
process.prepare()
from cksmote_cli.pipeline import cache
cache.CACHE_BYTES = 0
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
app.main()
"""


def peak_bytes(file_bytes):
    """Return the peak memory of balancing a file in which only the large class grows in size."""
    small_class = floats((100,), 8).assign(label="rare").to_csv(index=False)
    block = floats((2000,), 8).to_csv(index=False, header=False)
    name = write(small_class + block * (file_bytes // len(block)))
    flags = ["ck-smote", name, "-l", "label", "--count", "rare=1000", "-o", "out.csv", "-j", "1"]
    result = subprocess.run([sys.executable, "-c", SCRIPT, *flags], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return int(re.search(r"VmHWM:\s*(\d+) kB", result.stdout)[1]) * 1024


def test_memory_stays_bounded_as_a_csv_file_grows():
    assert peak_bytes(64 * MB) - peak_bytes(16 * MB) < 24 * MB
