"""Fixtures shared by the tests and the docstring examples."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import seqmine

# A kernel's first call compiles it, so no example can have a deadline.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace["sm"] = seqmine


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which are not part of the project."""
    if not os.environ.get("SEQMINE_DATA"):
        pytest.skip("needs public data sets: set SEQMINE_DATA to their folder")
    return Path(os.environ["SEQMINE_DATA"]).resolve()
