"""The `seqmine` command: its list of verbs, and how it ends."""

import os
import re
import sys
from collections.abc import Sequence
from contextvars import copy_context

from cyclopts import App, CycloptsError, Group

import seqmine
from seqmine.cli.commands import command_for
from seqmine.compute.progress import watch
from seqmine.errors import InputError, on_command_line, printable
from seqmine.io.samples import SAMPLES
from seqmine.verbs.catalog import FAMILIES
from seqmine.verbs.watching import Display

_STOPPED = 130
_EPILOGUE = f"""\
Examples:
  seqmine info prices.csv
  seqmine search prices.csv --like MSFT --normalize zscore --plot matches.html
  seqmine find sample:pulse --start 1130 --length 80 --normalize zscore

In place of a file, sample:NAME gives built-in data: {", ".join(SAMPLES)}.
Run "seqmine COMMAND --help" for a command's options.
"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status: 0, 2 for a user's mistake, 130 for Ctrl-C or 141 for a closed pipe."""
    status = copy_context().run(_run, list(sys.argv[1:] if arguments is None else arguments))
    if status == _STOPPED and arguments is None:
        # A thread may still be inside the compiler, which would crash if Python shut down around it.
        os._exit(status)
    return status


def _run(arguments: list[str]) -> int:
    on_command_line.set(True)
    # Typed numbers that begin with a minus would be taken for an option.
    arguments = [
        f" {word}" if "--text" in arguments and re.match(r"-[\d.][\d.eE+-]*[,;\s]", word) else word
        for word in arguments
    ]
    try:
        with watch(Display(always_tell_of_compiling=True)):
            _app(arguments[0] if arguments else "")(arguments)
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        sys.stderr.write("Error: " + "\n".join(map(printable, str(error).splitlines())) + "\n")
        return 2
    except KeyboardInterrupt:
        sys.stderr.write("Stopped.\n")
        return _STOPPED
    except BrokenPipeError:
        # Python flushes standard output as it exits, and would report the pipe a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        sys.stderr.write(f"Error: {printable(str(error))}\n")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    return 0


def _app(invoked: str) -> App:
    app = App(
        name="seqmine",
        help=seqmine.__doc__,
        help_epilogue=_EPILOGUE,
        help_format="plaintext",
        version=seqmine.__version__,
        result_action="return_value",
        exit_on_error=False,
        print_error=False,
        suppress_keyboard_interrupt=False,
    )
    known = invoked in (verb.__name__.lower() for verbs in FAMILIES.values() for verb in verbs)
    for order, (family, verbs) in enumerate(FAMILIES.items()):
        group = Group(family, sort_key=order)
        for place, verb in enumerate(verbs):
            # Deriving a command takes milliseconds, which add up, so a run derives only its own.
            if not known or verb.__name__.lower() == invoked:
                app.command(command_for(verb, group, place))
    app["--help"].group = app["--version"].group = Group("Help", sort_key=len(FAMILIES))
    return app
