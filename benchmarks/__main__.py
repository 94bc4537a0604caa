"""Run the benchmarks, and print a Markdown table."""

import argparse
import os
from importlib import import_module

# These pin OpenBLAS to an older processor's code, which would slow the peers that use it.
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)

SUITES = ("similarity", "elastic", "patterns", "pathways", "models", "reading", "preparing", "commands")

if __name__ == "__main__":
    from benchmarks.harness import JOBS, report

    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the jobs whose suite.name contains one of these")
    wanted = parser.parse_args().names
    for suite in SUITES:
        import_module(f"benchmarks.{suite}")
    report([job for name, job in JOBS.items() if not wanted or any(part in name for part in wanted)])
