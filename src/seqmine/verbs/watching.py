"""Progress for a person who is waiting, on standard error."""

import sys
from time import monotonic
from typing import Any

from seqmine.compute.progress import Watcher

_PATIENCE = 0.7


class Display(Watcher):
    """A bar for work that outlasts a moment, shown only in a terminal or a notebook."""

    def __init__(self, *, always_tell_of_compiling: bool = False) -> None:
        self._started = monotonic()
        self._bar: Any = None
        self._always, self._told = always_tell_of_compiling, False

    def advance(self, task: str, done: float) -> None:
        if self._bar is None and monotonic() - self._started > _PATIENCE and _watched():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(task, total=1, completed=done)
            self._bar.start()
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=done)

    def finish(self, task: str) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def compiling(self) -> None:
        if not self._told and (self._always or _watched()):
            self._told = True
            sys.stderr.write("Compiling the code for this job. That takes a few seconds, the first time only.\n")
            sys.stderr.flush()


def _watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
