"""Finding the files that we ship, and writing others so that a crash never leaves a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes, *, wait_for_disk: bool = True) -> None:
    """Without `wait_for_disk` the file outlasts a killed program, but maybe not a power cut."""
    with _draft_of(path) as draft, draft.open("wb") as file:
        file.write(data)
        if wait_for_disk:
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def written_whole(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A text file that takes the place of `path` only if the block ends well."""
    path = Path(path)
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise ValueError(f"cannot write {path}: it must be a file in a folder that exists.")
    with _draft_of(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        yield file


def shipped(folder: str) -> Path:
    """The "checkpoints" or "configs" folder: inside an installed wheel, or else in the checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder
