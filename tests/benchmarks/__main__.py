"""Times each feature beside its peers and prints one table: xvfb-run python -m tests.benchmarks"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from tests.benchmarks import library, processes, window
from tests.benchmarks.table import SIZES, Table
from tests.reference import SPREADS

PARTS = {"window": window.measure, "library": library.measure, "processes": processes.measure}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
parser.add_argument("--spreads", nargs="+", choices=SPREADS, default=SPREADS)
options = parser.parse_args()

table = Table()
with tempfile.TemporaryDirectory() as scratch:
    os.environ |= {"XDG_CONFIG_HOME": scratch, "XDG_DATA_HOME": scratch}
    for part in options.only:
        PARTS[part](table, options.sizes, options.spreads, Path(scratch))
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n\n{table}")
