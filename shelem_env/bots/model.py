"""Exported models, run by onnxruntime or by our kernels. docs/model-format.md has the format."""

import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from ..engine.encoding.row import ROW_SIZE
from ..engine.rules.state import Records
from ..errors import unknown
from ..formats.documents import parse_document, read_limited
from ..formats.files import shipped, write_together
from ..rules import GAMES, Rules
from .evaluator import OnnxGraph
from .levels import FLATTENING, LEVELS
from .seal import runner_for

MODEL_FORMAT = 1
MAX_MODEL_BYTES, MAX_SIDECAR_BYTES = 256 * 2**20, 4 * 2**20
METADATA_KEY = "shelem_env"
VERSIONS = {"1": "v1", "2": "v2", "3": "."}
"""By version of the shipped models, the latest last: its folder."""
REMEMBERED_RULES = 4096


def variant_name(rules: Rules) -> str:
    """The name of the shipped model for these rules' deck and players."""
    if getattr(rules, "jokers", False):
        return "shelem-jokers"
    return rules.game if rules.has_partners else f"hokm-{rules.players}p"


def _read_metadata(graph: OnnxGraph, path: Path) -> dict[str, Any]:
    """What a model says of itself, once it is known to be one of ours."""
    if (text := graph.metadata.get(METADATA_KEY)) is not None:
        about = parse_document(
            text, str(path), limit=2**16, latest=MODEL_FORMAT, required=("game", "rules")
        )
        lapses = about.get("lapses", dict.fromkeys(LEVELS, 0))
        if (
            graph.inputs == {"view": [ROW_SIZE]}
            and graph.outputs >= {"probabilities", "action"}
            and about["game"] in tuple(GAMES)
            and isinstance(about["rules"], dict)
            and all(isinstance(values, list) for values in about["rules"].values())
            and isinstance(lapses, dict)
            and all(isinstance(p := lapses.get(n), int | float) and 0 <= p <= 1 for n in LEVELS)
        ):
            return about
    raise ValueError(
        f"{path} is not a shelem-env model. Make one with `shelem export` or "
        "shelem_training.export_policy."
    )


class Model:
    """One `.onnx` file, as an `Evaluator`. Several threads may ask it at once.

    It keeps the file's bytes, so a copy or a pickle plays as it does even if the file is replaced.
    """

    def __init__(self, path: str | os.PathLike[str], data: bytes | None = None) -> None:
        self.path = Path(path)
        if data is None and not self.path.is_file():
            raise ValueError(f"there is no model file at {self.path}.")
        self.data = data = data or read_limited(self.path, MAX_MODEL_BYTES)
        try:
            self.graph = OnnxGraph(data)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ValueError(f"{self.path} is not an ONNX model, or is cut short.") from error
        about, self.outputs = _read_metadata(self.graph, self.path), self.graph.outputs
        self.format: int = about["format"]
        self.game: str = about["game"]
        self.rules: dict[str, list[Any]] = about["rules"]
        self.lapses: dict[str, float] = about.get("lapses", {})
        self.flattening: dict[str, dict[str, float]] = FLATTENING | about.get("levels", {})
        self.has_dial = "lapses" in about and "novice" in self.outputs
        self.level_names = tuple(LEVELS if self.has_dial else (*FLATTENING, "hard"))
        self.runner = runner_for(data, self.graph.metadata, self.game, self.rules)
        self._checked: set[Rules] = set()

    def check(self, rules: Rules) -> None:
        """Refuse rules that the model was not trained for."""
        if rules in self._checked:
            return
        if rules.game != self.game:
            raise ValueError(f"{self.path.name} plays {self.game}, not {rules.game}.")
        for option, values in rules.choices().items():
            value, known = getattr(rules, option), self.rules.get(option, [values[0]])
            if value not in known:
                raise ValueError(
                    f"{self.path.name} knows {option}={' or '.join(map(repr, known))}, not "
                    f"{value!r}. {self._remedy(rules)}"
                )
        if len(self._checked) < REMEMBERED_RULES:
            self._checked.add(rules)

    def _remedy(self, rules: Rules) -> str:
        for version in list(VERSIONS)[:-1]:
            if self.path == shipped_path(rules, version):
                return f"Version {version} is older than that rule: leave out the version."
        options = (f"--set rules.{n}={str(v).lower()}" for n, v in rules.options().items())
        return " ".join(["Train a model that does: shelem train", f"{rules.game}-quick", *options])

    def ask(self, known: Records, *outputs: str) -> list[NDArray[Any]]:
        """The named outputs for the `InfoState` of seats on turn, under rules that were checked."""
        if self.runner and self.runner.outputs.issuperset(outputs):
            return self.runner.ask(known, *outputs)
        return self.graph.ask(known, *outputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path, self.data)

    def __deepcopy__(self, _: object) -> Self:
        return self  # nothing in it changes


def write_model(path: Path, data: bytes, sidecar: bytes) -> None:
    """Write a model and its sidecar together. Only another sidecar is replaced unasked."""
    beside = path.with_suffix(".json")
    if beside.exists():
        try:
            text, required = read_limited(beside, MAX_SIDECAR_BYTES), ("sha256", "row_size")
            parse_document(text, "", limit=len(text), latest=2**31, required=required)
        except ValueError:
            raise ValueError(
                f"{beside} is no model's sidecar, and would be replaced by that of {path.name}. "
                "Move it, or choose another name."
            ) from None
    write_together({path: data, beside: sidecar})


def check_version(version: str | None) -> str:
    if version is not None and version not in VERSIONS:
        raise unknown("version", version, VERSIONS)
    return version or max(VERSIONS, key=int)


def shipped_path(rules: Rules, version: str | None = None) -> Path:
    return shipped("checkpoints") / VERSIONS[check_version(version)] / f"{variant_name(rules)}.onnx"


_opened = cache(Model)


@lru_cache(maxsize=256)
def shipped_model(rules: Rules, version: str | None = None) -> Model:
    return _opened(shipped_path(rules, version))
