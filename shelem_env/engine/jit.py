"""The decorator that compiles kernels and caches them safely."""

import hashlib
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])


@cache
def cache_folder() -> Path | None:
    """A folder named after the whole engine's source, or None if it cannot be written.

    Numba checks only a kernel's own file, so a cached caller would keep the old version of a
    kernel edited elsewhere.
    """
    digest = hashlib.sha256(numba.__version__.encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    root = Path(numba.config.CACHE_DIR or user_cache_path("shelem-env"))
    folder = root / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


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
