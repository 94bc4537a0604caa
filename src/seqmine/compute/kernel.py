"""The decorators that compile Python with Numba, the one way that is safe to ship.

Kernels compile on their first call, release the GIL and keep strict floating point. They check no bounds and
allocate nothing: Python validates the input and hands over every array. That also spares them Numba's reference
counting, whose atomic operations would otherwise dominate short calls between helpers.
"""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
from numba.extending import overload

from seqmine.compute.cache import KernelCache, fingerprint

P = ParamSpec("P")
R = TypeVar("R")

_SHARED = {"error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True, "_nrt": False}
_HELPER = {**_SHARED, "no_cpython_wrapper": True}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, and keep the result on disk."""
    dispatcher = numba.njit(nogil=True, **_SHARED)(function)
    dispatcher._cache = KernelCache(function)
    return cast("Callable[P, R]", dispatcher)


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call. It is inlined where the optimiser sees a gain."""
    return _for_kernels(function, forceinline=False)


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call, and always inline it."""
    return _for_kernels(function, forceinline=True)


class by_type(Generic[P, R]):
    """Declare a helper whose body is chosen at compile time, by the named tuple that is its first argument.

    This is how one kernel serves several measures. Passing a function instead would miss the cache on every run.
    Bodies are given with `register`, in the module that defines the tuple.
    """

    def __init__(self, declaration: Callable[P, R]) -> None:
        self._bodies: dict[type, Callable[P, R]] = {}
        self.__name__ = declaration.__name__
        overload(self, strict=False, jit_options={**_HELPER, "forceinline": True})(
            lambda form, *_: self._bodies[form.instance_class]
        )

    def register(self, form: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
        def add(body: Callable[P, R]) -> Callable[P, R]:
            assert body.__module__ == form.__module__, "the cache finds a body through its tuple's module"
            fingerprint(body.__module__)
            self._bodies[form] = body
            return body

        return add

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        raise TypeError(f"{self.__name__} can be called only from a kernel")


def _for_kernels(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    fingerprint(function.__module__)
    overload(function, strict=False, jit_options=_HELPER | options)(lambda *_: function)
    return function
