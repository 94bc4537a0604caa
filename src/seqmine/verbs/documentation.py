"""What a verb's or a measure's docstring says, for a face to show."""

import inspect
from dataclasses import dataclass
from typing import Any

from docstring_parser import DocstringStyle, parse


@dataclass(frozen=True)
class Documentation:
    """`options` describes each parameter, and `examples` are command lines."""

    summary: str
    description: str
    options: dict[str, str]
    examples: list[str]


def documentation(of: Any) -> Documentation:
    parsed = parse(inspect.getdoc(of) or "", DocstringStyle.GOOGLE)
    prose = [part for part in (parsed.long_description or "").split("\n\n") if not part.startswith(">>>")]
    return Documentation(
        _unwrapped(parsed.short_description),
        "\n\n".join(map(_unwrapped, prose)),
        {parameter.arg_name: _unwrapped(parameter.description) for parameter in parsed.params},
        [line for example in parsed.examples for line in (example.description or "").splitlines()],
    )


def _unwrapped(text: str | None) -> str:
    return " ".join((text or "").replace("`", "").split())
