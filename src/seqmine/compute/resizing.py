from typing import Any

from seqmine.compute.vector_type import Code, Lanes, operation


@operation
def resized(vector: Any, count: Any, filler: Any) -> Any:
    """The first `count` lanes, with `filler` in any that the vector lacks."""
    lanes = Lanes(vector.dtype, count.literal_value)

    def emit(code: Code, value: Any, _: Any, scalar: Any) -> Any:
        order = [min(at, vector.count) for at in range(lanes.count)]
        return code.shuffle(value, code.spread(scalar, filler, vector), order)

    return lanes, emit
