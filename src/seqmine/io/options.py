"""The options of `read`, as every format receives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from seqmine.data.events import Ties
from seqmine.data.sequences import Kind
from seqmine.errors import InputError, option
from seqmine.io.formats import Format

Layout = Literal["long", "columns", "channels", "rows"]
Decimal = Literal[".", ","]


@dataclass(frozen=True)
class ReadOptions:
    """See `seqmine.read`. None always means that the reader should work it out."""

    layout: Layout | None = None
    id: str | Sequence[str] | None = None
    time: str | None = None
    item: str | None = None
    columns: str | Sequence[str] | None = None
    label: str | None = None
    kind: Kind | None = None
    ties: Ties | None = None
    date_format: str | None = None
    decimal: Decimal | None = None
    header: bool | None = None
    sheet: str | None = None
    input_format: Format | None = None
    max_bytes: int | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def allow_only(self, *names: str, because: str, kind: Kind | None = None) -> None:
        """Refuse every other option, since one that is ignored misleads. `kind` is what the source always holds."""
        for name, value in self.given.items():
            if name not in names and (name, value) != ("kind", kind):
                raise InputError(f"{because}, so {option(name, value)} does not apply. Leave it out.")

    def refuse(self, *names: str, because: str) -> None:
        """Refuse these options."""
        self.allow_only(*self.given.keys() - names, because=because)
