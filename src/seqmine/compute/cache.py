"""A cache of compiled kernels that cannot go stale.

Numba's own cache watches only the kernel's file, so an edit to a helper elsewhere is ignored. Here each compiled
version is a file of its own, named by a digest of everything that went into it. No file is ever updated, so
processes that compile at the same time cannot mix up their work.
"""

import ast
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import compiler, config, serialize, types
from numba.core.caching import NullCache
from numba.core.runtime import rtsys
from platformdirs import user_cache_path
from xxhash import xxh3_128

from seqmine.compute.progress import watcher
from seqmine.errors import InputError
from seqmine.files import write_whole

_DIGEST_SIZE = 16


class KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for a Numba dispatcher's cache. Where nothing can be written, kernels are compiled on each run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._sources = fingerprint(function.__module__) + fingerprint("seqmine.compute.kernel")

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            stored = self._path(signature, context.codegen()).read_bytes()
            if xxh3_128(stored[_DIGEST_SIZE:]).digest() == stored[:_DIGEST_SIZE]:
                # Compiled code needs only the runtime. Refreshing the context would import the whole compiler.
                rtsys.initialize(context)
                return compiler.CompileResult._rebuild(context, *pickle.loads(stored[_DIGEST_SIZE:]))
        if (listening := watcher.get()) is not None:
            listening.compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, f"{self._name} holds addresses from this process"
        payload = serialize.dumps(compiled._reduce())
        with suppress(OSError, InputError):
            path = self._path(signature, compiled.codegen)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with write_whole(path) as file:
                file.write(xxh3_128(payload).digest() + payload)

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = (
            self._sources,
            str(signature),
            [fingerprint(module) for module in _tuple_modules(signature)],
            codegen.magic_tuple(),
            (config.BOUNDSCHECK, config.OPT, config.DEBUGINFO_DEFAULT),
            (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
        )
        folder = Path(config.CACHE_DIR, "seqmine") if config.CACHE_DIR else user_cache_path("seqmine")
        return folder / f"{self._name}-{xxh3_128(repr(key).encode()).hexdigest()}"


@cache
def fingerprint(module: str) -> str:
    """A digest of a module's source and that of all it imports from its own package or from this one.

    The decorators take it while the module is being imported, so it describes the code that is running.
    """
    found, waiting = {module}, [module]
    while waiting:
        for name in _read(waiting.pop())[1]:
            if name not in found and name in sys.modules and name.split(".")[0] in (module.split(".")[0], "seqmine"):
                found.add(name)
                waiting.append(name)
    return xxh3_128(b"".join(_read(name)[0] for name in sorted(found))).hexdigest()


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A digest of a module's source, and the names that it imports at its top level."""
    loaded: Any = sys.modules[module]
    source = loaded.__loader__.get_data(loaded.__file__)
    names = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} is compiled into kernels, so its imports must be absolute"
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    return xxh3_128(source).digest(), names


def _tuple_modules(arguments: Any) -> Iterator[str]:
    """The modules of the named tuples among the arguments, since those may select code (see `by_type`)."""
    for argument in arguments:
        if isinstance(argument, types.BaseNamedTuple):
            yield argument.instance_class.__module__
        if isinstance(argument, types.BaseTuple):
            yield from _tuple_modules(argument.types)
