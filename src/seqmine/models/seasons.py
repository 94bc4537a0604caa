"""The rhythm of a series: the times that come next, and the cycles that it may follow."""

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.sequences import Sequences
from seqmine.data.times import Times

_LONGEST, _LEAST_CYCLES, _LOOKED_AT = 2016, 3, 1 << 16
_DAY = np.timedelta64(1, "D")


def seasons_of(data: Sequences) -> tuple[int, ...]:
    """Up to two likely periods, in points: from the calendar, or failing that, from how the changes recur."""
    row = int(data.lengths.argmax())
    longest, times = min(int(data.lengths[row]) // _LEAST_CYCLES, _LONGEST), data.times_of(row)
    periods = _calendar_periods(times) if times is not None and longest > 1 else []
    whole = [round(period) for period in periods if 2 <= period <= longest and abs(period - round(period)) < 1e-3]
    return tuple(whole[:2]) or _recurrence(data.values[data.offsets[row] : data.offsets[row + 1], 0], longest)


def times_after(times: Times, count: int) -> Times | None:
    """The next times, if those so far keep to a step, to calendar months or to weekdays."""
    values, ahead = times.values, np.arange(1, count + 1)
    if len(values) < 2:
        return None
    if months := _months_apart(times):
        local = times.local()
        month = local[-1].astype("M8[M]")
        later, ends = month + months * ahead, ((local + _DAY).astype("M8[M]") > local.astype("M8[M]")).all()
        shift = local[-1] - (month + ends).astype(local.dtype)
        column = Times((later + ends).astype(local.dtype) + shift).column()
        if times.zone:
            column = column.dt.replace_time_zone(times.zone, ambiguous="earliest", non_existent="null")
        return Times(column.to_numpy(), zone=times.zone)
    if (step := _step(values)) is None:
        return None
    if _on_weekdays(values, step):
        day = values[-1].astype("M8[D]")
        return Times(np.busday_offset(day, ahead) + (values[-1] - day), zone=times.zone)
    later = values[-1] + step * ahead
    if later.dtype.kind == "f":
        later = later.round(9 - int(np.log10(step)))
    return Times(later, zone=times.zone)


def _calendar_periods(times: Times) -> list[float]:
    if months := _months_apart(times):
        return [12 / months]
    if (step := _step(times.values)) is None:
        return []
    if not times.dated:
        return [period for period in (4, 12) if abs(step * period - 1) < 1e-3]
    if _on_weekdays(times.values, step):
        return [5]
    return [float(days * _DAY / step) for days in (1, 7, 364)]


def _step(values: Array) -> Array | None:
    """The usual time between points, if most keep to it."""
    steps = np.sort(np.diff(values[-_LOOKED_AT:]))
    usual = steps[len(steps) // 2]
    if not usual > usual * 0 or (near := np.abs((steps - usual) / usual) < 0.05).mean() < 0.6:
        return None
    return steps[near].mean() if values.dtype.kind == "f" else usual


def _months_apart(times: Times) -> int:
    if not times.dated or np.diff(times.values[-_LOOKED_AT:]).min() < 27 * _DAY:
        return 0
    steps = np.unique(np.diff(times.local().astype("M8[M]")).astype(np.int64))
    return int(steps[0]) if len(steps) == 1 else 0


def _on_weekdays(values: Array, step: Array) -> bool:
    daily = values.dtype.kind == "M" and step == _DAY and len(values) > 5
    return bool(daily and np.is_busday(values.astype("M8[D]")).all())


def _recurrence(values: Array, longest: int) -> tuple[int, ...]:
    """The lag at which the changes are most alike, once they have been unlike. Of near ties, the shortest."""
    changes = np.nan_to_num(np.diff(values[-_LOOKED_AT:].astype(np.float64)))
    if longest >= 2:
        # Two spikes would otherwise pass for a cycle.
        changes = changes.clip(*np.quantile(changes, [0.005, 0.995]))
    if longest < 2 or np.ptp(changes) == 0:
        return ()
    power = np.abs(np.fft.rfft((changes - changes.mean()) / np.ptp(changes), 2 * len(changes))) ** 2
    alike = np.fft.irfft(power)[: longest + 1]
    alike = np.where(np.minimum.accumulate(alike) < 0, alike / alike[0], 0)
    if alike.max() < max(0.2, 4 / len(changes) ** 0.5):
        return ()
    peaks = (alike >= 0.85 * alike.max()) & (alike >= np.append(alike[1:], 0))
    return (int(peaks.argmax()),)
