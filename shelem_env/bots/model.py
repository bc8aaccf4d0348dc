"""Exported models, run by onnxruntime. docs/model-format.md describes the files."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.encoding.row import ROW_SIZE
from ..formats.documents import parse_document, read_limited
from ..formats.files import shipped
from ..rules import GAMES, Rules

MODEL_FORMAT = 1
MAX_MODEL_BYTES = 256 * 2**20
METADATA_KEY = "shelem_env"
BATCH_ROWS = 256
"""Larger batches fall out of the processor's cache, and run slower."""
LEVELS = {
    "easy": {"temperature": 6.0, "card_floor": 0.00001, "call_floor": 0.1},
    "medium": {"temperature": 3.5, "card_floor": 0.0005, "call_floor": 0.3},
}
"""How the levels below `hard` sample, unless a model says otherwise."""


def _session(data: bytes) -> Any:
    """A session on one thread. Each run computes every output, whichever are asked for."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    slower = ["SkipLayerNormFusion"]  # four times the cost of the two steps that it joins
    return onnxruntime.InferenceSession(
        data, options, ["CPUExecutionProvider"], disabled_optimizers=slower
    )


def variant_name(rules: Rules) -> str:
    """The name of the shipped model for these rules' deck and players."""
    if getattr(rules, "jokers", False):
        return "shelem-jokers"
    return rules.game if rules.has_partners else f"hokm-{rules.players}p"


class Model:
    """One `.onnx` file, on one thread. Several threads may run it at once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise ValueError(f"there is no model file at {self.path}.")
        data = read_limited(self.path, MAX_MODEL_BYTES)
        try:
            self._session = _session(data)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ValueError(f"{self.path} is not an ONNX model, or is cut short.") from error
        self.outputs = frozenset(output.name for output in self._session.get_outputs())
        text = self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)
        foreign = ValueError(
            f"{self.path} is not a shelem-env model. Make one with `shelem export` or "
            "shelem_training.export_policy."
        )
        if text is None:
            raise foreign
        about = parse_document(
            text, str(self.path), limit=2**16, latest=MODEL_FORMAT, required=("game", "rules")
        )
        inputs = [(put.name, put.shape[1:]) for put in self._session.get_inputs()]
        if (
            inputs != [("view", [ROW_SIZE])]
            or not {"probabilities", "action"} <= self.outputs
            or about["game"] not in tuple(GAMES)
            or not isinstance(about["rules"], dict)
            or not all(isinstance(values, list) for values in about["rules"].values())
        ):
            raise foreign
        self.game: str = about["game"]
        self.rules: dict[str, list[Any]] = about["rules"]
        self.levels: dict[str, dict[str, float]] = LEVELS | about.get("levels", {})

    def check(self, rules: Rules) -> None:
        """Refuse rules that the model was not trained for."""
        if rules.game != self.game:
            raise ValueError(f"{self.path.name} plays {self.game}, not {rules.game}.")
        for option, values in rules.choices().items():
            value, known = getattr(rules, option), self.rules.get(option, [values[0]])
            if value not in known:
                raise ValueError(
                    f"{self.path.name} knows {option}={' or '.join(map(repr, known))}, not "
                    f"{value!r}. Train a model that does: shelem train {rules.game}-quick "
                    + " ".join(
                        f"--set rules.{n}={str(v).lower()}" for n, v in rules.options().items()
                    )
                )

    def run(self, rows: NDArray[np.int32], *outputs: str) -> list[NDArray[Any]]:
        """The named outputs for the rows of seats on turn. The graph checks nothing."""
        parts = [
            self._session.run(outputs, {"view": rows[start : start + BATCH_ROWS]})
            for start in range(0, len(rows), BATCH_ROWS)
        ]
        if len(parts) == 1:
            return parts[0]  # type: ignore[no-any-return]
        return [np.concatenate(output) for output in zip(*parts, strict=True)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path.resolve(),)


@cache
def _shipped(name: str) -> Model:
    return Model(shipped("checkpoints") / f"{name}.onnx")


def shipped_model(rules: Rules) -> Model:
    return _shipped(variant_name(rules))
