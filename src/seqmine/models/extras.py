"""The libraries that only some models need."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from warnings import catch_warnings, simplefilter

from seqmine.errors import InputError


def imported(module: str, who: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"{who} needs two more packages. Run: pip install statsmodels scikit-learn") from None


def on_one_thread() -> Any:
    """A context in which BLAS keeps to one thread. On tiny matrices its threads only wait for each other."""
    return imported("threadpoolctl", "ARIMA").threadpool_limits(1)


@contextmanager
def overheard() -> Iterator[list[Any]]:
    """Collect a library's warnings, since what matters in them belongs in the report."""
    with catch_warnings(record=True) as heard:
        simplefilter("always")
        yield heard
