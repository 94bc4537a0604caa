"""How running work reports to whoever is watching. Nothing here prints."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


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


class Task:
    """A named piece of work of a known size. Tasks opened inside it fill the share that `step` last set aside."""

    def __init__(self, name: str, size: float) -> None:
        self._name, self._size = name, size or 1
        self._done = self._step = 0.0
        self._outer = _open_task.get()
        self._watcher = watcher.get()

    def __enter__(self) -> "Task":
        self._token = _open_task.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open_task.reset(self._token)
        if self._outer is None and self._watcher is not None:
            self._watcher.finish(self._name)

    def step(self, size: float) -> None:
        """Count the last step as done, and begin one of this size."""
        self._done, self._step = self._done + self._step, size
        self.report(self._done)

    def report(self, done: float) -> None:
        """Say how much of the task is done in all."""
        share = min(done / self._size, 1.0)
        if self._outer is not None:
            self._outer.report(self._outer._done + share * self._outer._step)
        elif self._watcher is not None:
            self._watcher.advance(self._name, share)
