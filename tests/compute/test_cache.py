"""Each run is a new process, since that is when a cache is read."""

import os
import subprocess
import sys

import pytest

FILES = {
    "__init__.py": "",
    "numbers.py": "STEP = 1\n",
    "steps.py": """
from seqmine.compute.kernel import by_type, helper
from toy.numbers import STEP

@helper
def stepped(x):
    return x + STEP

@by_type
def finished(form, x): ...
""",
    "forms.py": """
from typing import NamedTuple
from toy.steps import finished

class Times(NamedTuple):
    factor: int

@finished.register(Times)
def _times(form, x):
    return x * form.factor
""",
    "entry.py": """
from seqmine.compute.kernel import kernel
from toy.steps import finished, stepped

@kernel
def run(form, values, at):
    return finished(form, stepped(values[at]))
""",
    "__main__.py": """
import sys, numpy, seqmine
from toy.entry import run
from toy.forms import Times

class Teller(seqmine.Watcher):
    def compiling(self):
        print("compiled", end=" ")

with seqmine.watch(Teller()):
    try:
        print(run(Times(10), numpy.arange(9)[:3], int(sys.argv[1])))
    except IndexError:
        print("out of bounds")
""",
}


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (tmp_path / "toy" / name).write_text(text)

    def run(at=1, **changes):
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_BOUNDSCHECK": "0"} | changes
        command = [sys.executable, "-B", "-m", "toy", str(at)]
        return subprocess.run(
            command, cwd=tmp_path, env=settings, capture_output=True, text=True, check=True
        ).stdout.strip()

    return run


def test_the_cache_follows_every_source_and_setting(toy, tmp_path):
    assert (toy(), toy()) == ("compiled 20", "20")
    (tmp_path / "toy/numbers.py").write_text("STEP = 2\n")
    assert toy() == "compiled 30"
    (tmp_path / "toy/forms.py").write_text(FILES["forms.py"].replace("x * form", "x + form"))
    assert toy() == "compiled 13"
    assert toy(at=5, NUMBA_BOUNDSCHECK="1") == "compiled out of bounds"
    assert toy() == "13"


def test_a_damaged_entry_is_compiled_again(toy, tmp_path):
    toy()
    (entry,) = (tmp_path / "cache/seqmine").iterdir()
    entry.write_bytes(entry.read_bytes()[:-40])
    assert (toy(), toy()) == ("compiled 20", "20")


def test_kernels_run_where_no_cache_can_be_written(toy, tmp_path):
    assert toy(NUMBA_CACHE_DIR=str(tmp_path / "toy/numbers.py")) == "compiled 20"
