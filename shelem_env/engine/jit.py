"""The decorator that compiles kernels and caches them safely."""

import hashlib
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])


@cache
def cache_folder() -> Path | None:
    """A folder named after the whole engine's source, or None if it cannot be written.

    Numba checks only a kernel's own file, so a cached caller would keep the old version of a
    kernel edited elsewhere.
    """
    digest = hashlib.sha256(numba.__version__.encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    root = Path(numba.config.CACHE_DIR or user_cache_path("shelem-env"))
    folder = root / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explain the wait, once a process, when a kernel is not in the cache."""

    def __init__(self) -> None:
        self.is_due = True

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if self.is_due and str(module).startswith(f"{__package__}."):
            self.is_due = False
            later = "Later runs reuse them."
            if cache_folder() is None:
                later = "To keep them for later runs, set NUMBA_CACHE_DIR to a writable folder."
            print(f"shelem-env: compiling kernels on their first use. {later}", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def kernel(function: F) -> F:
    """Compile on first use. A kernel releases the GIL, and cannot allocate: pass it buffers.

    From Python, pass records as `(array, index)`; a bare record costs six times as much.
    """
    folder, users_folder = cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or "")
    try:
        jit = numba.njit(
            cache=folder is not None,
            nogil=True,
            error_model="numpy",
            no_cfunc_wrapper=True,
            _nrt=False,  # reference counts on array views would cost more than the rules do
        )
        return cast(F, jit(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def in_python(function: F) -> F:
    """A kernel's own body, for tables built at import and for whole NumPy arrays."""
    return cast(F, getattr(function, "py_func", function))


class Direct(Generic[F]):
    """`Direct(kernel).call` skips Numba's look at the arguments' types, which is half a call.

    Every call must pass the same types as the first, since nothing checks them.
    """

    call: F

    def __init__(self, function: F) -> None:
        def first_call(*arguments: Any) -> Any:
            self.call = function
            if not numba.config.DISABLE_JIT:
                self.call = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
            return self.call(*arguments)

        self.call = cast(F, first_call)
