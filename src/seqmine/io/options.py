"""The options of `read`, as every format receives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from seqmine.data.sequences import Kind

Layout = Literal["columns", "channels", "rows"]
Decimal = Literal[".", ","]


@dataclass(frozen=True)
class ReadOptions:
    """See `seqmine.read`. None always means that the reader should work it out."""

    layout: Layout | None = None
    id: str | None = None
    time: str | None = None
    columns: str | Sequence[str] | None = None
    label: str | None = None
    kind: Kind | None = None
    date_format: str | None = None
    decimal: Decimal | None = None
    header: bool | None = None
    max_bytes: int | None = None
