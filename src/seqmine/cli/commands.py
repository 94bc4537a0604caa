"""A command from a verb: its own options, its measure's or model's fields, and the options of `read` and output."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, get_origin, get_type_hints

from cyclopts import App, Group, Parameter

from seqmine.cli import models, output
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, quote
from seqmine.files import exists, expanded
from seqmine.io.reading import read
from seqmine.io.store import is_store
from seqmine.measures.catalog import MEASURES, named
from seqmine.models.model import Model
from seqmine.results.result import Result
from seqmine.signatures import Option, options_of
from seqmine.verbs.describing import account_of, info
from seqmine.verbs.documentation import documentation
from seqmine.verbs.index import Index, load, opened
from seqmine.verbs.queries import TYPED, read_query
from seqmine.verbs.typed import Typed
from seqmine.verbs.verb import AS_GIVEN, TUNING, WRITTEN

_GROUPS = {
    name: Group(name, sort_key=order)
    for order, name in enumerate(["Input", "Options", "Measure", "Model", "Output", "Reading the file", "Limits"])
}
_OTHER_FILES = ("model", "against", "paths")
_TEXT = Option("text", (bool,), (), False, False)
_VERIFY = options_of(load)["verify"]


def command_for(verb: Callable[..., Any], group: Group, place: int) -> App:
    about = documentation(verb)
    examples = "".join(f"\n  {line}" for line in about.examples)
    app = App(
        name=verb.__name__.lower(),
        help=f"{about.summary}\n\n{about.description}",
        help_epilogue=f"Examples:{examples}",
        group=group,
        sort_key=place,
    )

    def run(*args: Any, **kwargs: Any) -> None:
        _run(verb, dict(signature.bind(*args, **kwargs).arguments))

    signature = inspect.Signature([_parameter(*entry) for entry in _offered(verb)])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    app.default(run)
    return app


def _offered(verb: Callable[..., Any]) -> list[tuple[Option, str, str]]:
    """Each option of the command, with its group and its help."""
    own, helps = options_of(verb), documentation(verb).options
    offered = []
    for one in own.values():
        group = (
            "Output"
            if WRITTEN in one.marks
            else "Input"
            if one.positional
            else "Limits"
            if one.name in TUNING
            else "Options"
        )
        if one.name == "measure":
            offered.append((one, "Measure", f"{helps[one.name]} One of: {', '.join(MEASURES)}."))
        elif one.name == "model":
            offered.append((one, "Model", f"{helps[one.name]} Names: {', '.join(models.catalog_of(one).classes)}."))
        else:
            offered.append((one, group, helps[one.name].replace("anything else that read takes", "sample:NAME")))
    if any(TYPED in one.marks for one in own.values()):
        offered.append((_TEXT, "Input", 'Take the sequences as typed out, such as "1 3 2" or GATTACA, not as files.'))
    if "measure" in own:
        for name, (field, users) in _measure_fields().items():
            offered.append(
                (field, "Measure", f"For {', '.join(users)}. {documentation(MEASURES[users[0]]).options[name]}")
            )
    offered += [(field, "Model", help) for field, help in models.flags(verb).values()]
    reads = any(_is_input(one) for one in own.values())
    for function, group in ((_writer(verb), "Output"), *[(read, "Reading the file")] * reads):
        helps = documentation(function).options
        offered += [
            (one, group, helps[one.name])
            for one in options_of(function).values()
            if not (one.positional or one.name in own)
        ]
    return offered + [(_VERIFY, "Reading the file", documentation(load).options["verify"])] * reads


def _is_input(one: Option) -> bool:
    """Whether an option names a file of sequences to read, or a typed one."""
    return one.positional and AS_GIVEN not in one.marks and WRITTEN not in one.marks


def _measure_fields() -> dict[str, tuple[Option, list[str]]]:
    fields: dict[str, tuple[Option, list[str]]] = {}
    for name, measure in MEASURES.items():
        for field in options_of(measure).values():
            fields.setdefault(field.name, (Option(field.name, field.types, field.marks, None, False), []))[1].append(
                name
            )
    return fields


def _writer(verb: Callable[..., Any]) -> Callable[..., Callable[[Any], None]]:
    returns = verb if isinstance(verb, type) else get_type_hints(verb)["return"]
    writers: dict[type, Any] = {
        Result: output.for_result,
        float: output.for_number,
        Model: output.for_model,
        Sequences: output.for_data,
    }
    return next((writer for kind, writer in writers.items() if issubclass(returns, kind)), output.for_saving)


def _parameter(one: Option, group: str, help: str) -> inspect.Parameter:
    # Verbs take text for any option that has several types, so those need no parsing here.
    many = any(get_origin(kind) is Sequence for kind in one.types)
    kind = list[str] if many else one.types[0] if len(one.types) == 1 and one.types[0] is not Any else str
    details = Parameter(
        group=_GROUPS[group],
        help=help,
        negative=None if kind is bool and one.default is not False else (),
        show_default=one.default not in (None, False, inspect.Parameter.empty),
    )
    place = inspect.Parameter.POSITIONAL_OR_KEYWORD if one.positional else inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(one.name, place, default=one.default, annotation=Annotated[kind, details])


def _run(verb: Callable[..., Any], given: dict[str, Any]) -> None:
    given = {name: value[0] if isinstance(value, list) and len(value) == 1 else value for name, value in given.items()}

    def taken(names: Any) -> dict[str, Any]:
        return {name: given.pop(name) for name in names if name in given}

    own, writer = options_of(verb), _writer(verb)
    inputs = [name for name, one in own.items() if _is_input(one) and name in given]
    written = next((given.get(name) for name, one in own.items() if WRITTEN in one.marks), None)
    files = [Path(given[name]) for name in (*inputs, *_OTHER_FILES) if name in given]
    write = writer(files, written, **taken(options_of(writer).keys() - own.keys()))
    model_fields = taken(models.flags(verb))
    reading, typed, verify = taken(options_of(read)), given.pop("text", False), given.pop("verify", True)
    if fields := taken(_measure_fields()):
        given["measure"] = _measure(given.get("measure"), fields)
    for name in inputs:
        if TYPED not in own[name].marks:
            given[name] = _open(given[name], reading, verify, tell=verb is not info)
        elif typed:
            words = "data" not in own and reading.get("kind") == "symbols"
            given[name] = given[name].replace(",", " ").split() if words else Typed(given[name])
        elif not (given[name] == "-" or given[name].startswith("sample:") or exists(given[name])):
            raise InputError(f"There is no file {quote(given[name])}. If that is the sequence itself, add --text.")
        elif "data" in own and not given[name].startswith("sample:"):
            given[name] = read_query(Path(given[name]), opened(given["data"])[0], "the query")
            _tell(given[name])
        else:
            given[name] = opened(_open(given[name], {} if "data" in own else reading, verify, tell=True))[0]
    if model_fields:
        given["model"] = models.built(verb, given.get("model"), model_fields, given.get("data"))
    write(verb(**given))


def _open(source: str, reading: dict[str, Any], verify: bool, tell: bool) -> Any:
    made = load(source, verify=verify) if is_store(expanded(source)) else read(source, **reading)
    data = read(made.data, **reading) if isinstance(made, Index) else made
    if tell:
        _tell(data)
    return made


def _tell(data: Any) -> None:
    output.tell(account_of(data))


def _measure(name: str | None, fields: dict[str, Any]) -> Any:
    """With no name, the measure is the one that has these fields."""
    name = name or _measure_fields()[min(fields)][1][0]
    for field in fields:
        if field not in options_of(named(name)):
            users = " or ".join(option("measure", user) for user in _measure_fields()[field][1])
            raise InputError(f"{option(field)} goes with {users}.")
    return named(name)(**fields)
