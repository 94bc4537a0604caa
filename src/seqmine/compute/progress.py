"""How running work reports to whoever is watching. Nothing here prints."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import get_ident


class Watcher:
    """Hears about running work. This one ignores it; a face overrides what it wants to show.

    To cancel the work, raise from `advance`.
    """

    def advance(self, task: str, done: float) -> None:
        """`task` is now `done` of the way through, from 0 to 1. Called on the thread that started it."""

    def finish(self, task: str) -> None:
        """`task` has ended, for whatever reason."""

    def compiling(self) -> None:
        """A kernel is about to be compiled, which takes seconds and happens once. Called on any thread."""


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_open_task: ContextVar["Task | None"] = ContextVar("open_task", default=None)


@contextmanager
def watch(by: Watcher) -> Iterator[None]:
    """Send the progress of the calls made inside this block to `by`. `watch(Watcher())` silences them."""
    token = watcher.set(by)
    try:
        yield
    finally:
        watcher.reset(token)


class Stopped(Exception):
    """Ends a block whose result is no longer wanted."""


class Task:
    """A named piece of work of a known size. Tasks opened inside it fill the share that `step` last set aside.

    Reporting is also where a long block learns that the work has been `stopped`.
    """

    def __init__(self, name: str, size: float) -> None:
        self._name, self._size = name, size or 1
        self._done = self._step = self._shown = 0.0
        self._outer = _open_task.get()
        self._watcher = watcher.get()
        self._thread = get_ident()
        self.stopped = False

    def __enter__(self) -> "Task":
        self._token = _open_task.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open_task.reset(self._token)
        if self._outer is None and self._watcher is not None:
            self._watcher.finish(self._name)

    def step(self, size: float, done: float | None = None) -> None:
        """Begin a step of this size, after the last one or from `done`."""
        if get_ident() == self._thread:
            self._done, self._step = self._done + self._step if done is None else done, size
        self._report(0)

    def _report(self, share_of_step: float) -> None:
        if self.stopped:
            raise Stopped
        share = min((self._done + share_of_step * self._step) / self._size, 1.0)
        if self._outer is not None:
            self._outer._report(share)
        elif self._watcher is not None and get_ident() == self._thread:
            # A step may open one task after another, and the bar should not run backwards between them.
            self._shown = max(self._shown, share)
            self._watcher.advance(self._name, self._shown)
