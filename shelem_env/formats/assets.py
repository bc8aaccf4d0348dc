"""Finding the models and configs that ship with the package."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """The "checkpoints" or "configs" folder: inside an installed wheel, or else in the checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder
