"""The decorator that makes a function a verb."""

from collections.abc import Callable
from contextvars import copy_context
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from seqmine.compute.blocks import thread_limit
from seqmine.compute.progress import watcher
from seqmine.results.result import Result
from seqmine.signatures import checked, options_of
from seqmine.verbs.watching import Display

P = ParamSpec("P")
R = TypeVar("R")

WRITTEN = "a file that the verb itself writes"
AS_GIVEN = "text that the verb itself reads"
TUNING = ("max_matches", "max_patterns", "max_cells", "threads")
"""The options that bear on resources and never on the answer. Faces list them last."""


def verb(function: Callable[P, R]) -> Callable[P, R]:
    """Check the options, put `threads` into force, show progress, and record a result's settings."""

    def run(args: Any, kwargs: Any) -> R:
        if (threads := kwargs.get("threads")) is not None:
            thread_limit.set(threads)
        if watcher.get() is None:
            watcher.set(Display())
        result = function(*args, **kwargs)
        if isinstance(result, Result):
            _, *options = options_of(function).values()
            given = dict(zip((option.name for option in options), args[1:], strict=False)) | kwargs
            result.settings = {o.name: given.get(o.name, o.default) for o in options} | result.settings
        return result

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        return copy_context().run(run, args, kwargs)

    return checked(call)
