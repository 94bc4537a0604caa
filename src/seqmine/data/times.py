"""When each element of a collection happened."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Times:
    """Dates (`datetime64[D]`), instants (`datetime64[us]`) or plain numbers, never falling within a sequence.

    Attributes:
        values: One time for each element of the collection, or for each position if `shared`.
        shared: Whether all sequences lie on this one axis, as the columns of a table do.
        zone: The time zone to show instants in, if they have one. They are then stored in UTC.
    """

    values: NDArray[Any]
    shared: bool = False
    zone: str | None = None

    @property
    def dated(self) -> bool:
        return self.values.dtype.kind == "M"

    def column(self, where: Any = slice(None)) -> pl.Series:
        """The times `values[where]`, in their zone."""
        import polars as pl

        column = pl.Series(self.values[where])
        return column.dt.replace_time_zone("UTC").dt.convert_time_zone(self.zone) if self.zone else column

    def local(self) -> NDArray[Any]:
        """The times as the clock in their zone shows them."""
        return self.column().dt.replace_time_zone(None).to_numpy() if self.zone else self.values
