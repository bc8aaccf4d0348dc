"""Turning a torch policy into one ONNX file and its sidecar."""

import copy
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from shelem_env._for_training.kernels import ARCHITECTURE
from shelem_env._for_training.rules import Records
from shelem_env.bots.evaluator import Evaluator
from shelem_env.bots.model import METADATA_KEY, MODEL_FORMAT, Model, variant_name, write_model
from shelem_env.bots.seal import DIGEST, SEAL_FORMAT, SEAL_KEY
from shelem_env.errors import quote
from shelem_env.formats.arrays import rows_of
from shelem_env.rules import Rules, make_rules
from shelem_env.view import known_by

from ..checkpoint import Checkpoint
from ..config import check_house_rules, widest
from ..hooks import MakeNetwork
from ..model.hints import opaque
from ..model.network import arrays_of
from ..model.policy import BasePolicy, Policy, check_logits
from .graph import Graph
from .live import TorchGraph
from .sidecar import sample_hands, sidecar_for
from .tracer import UnknownStepError, to_onnx

LAPSES = {
    "hokm": (1.0, 0.58, 0.29),
    "hokm-2p": (1.0, 0.57, 0.27),
    "hokm-3p": (1.0, 0.6, 0.27),
    "shelem": (0.8, 0.5, 0.24),
    "shelem-jokers": (0.8, 0.48, 0.23),
}
"""The chance of playing `novice` for beginner, easy and medium. benchmarks/dial.py finds those at
which a model's strength rises evenly."""
CLOSE = 1e-3
HouseRules = Sequence[str] | Mapping[str, Sequence[Any]]


def export_policy(
    module: nn.Module,
    rules: Rules | str,
    path: str | PathLike[str],
    *,
    house_rules: HouseRules = (),
) -> Path:
    """Write a torch policy as an ONNX model that plays by itself, with its `.json` sidecar.

    Nothing is written unless the file agrees with torch on positions from every phase, both in a
    batch and one at a time.

    Args:
        module: Maps observations, `float32[batch, n]`, to logits, `[batch, actions]`. If its
            `forward` has a parameter named `history`, it is also given `int32[batch, 80, 2]`. It
            is copied and left as it is.
        rules: A rules object, or a game's name. The model accepts these at any target.
        path: Where to write the model. It must end in `.onnx`.
        house_rules: The other rules that the module knows: the names of options of which it knows
            every value, or a mapping from options to values. With `"no_trump_calls"` the module
            must give 83 logits.

    Returns:
        The model's path.

    Raises:
        ValueError: The module has the wrong shapes, cannot be exported or is random, or an option
            is unknown.
    """
    rules, path = make_rules(rules), Path(path)
    if path.suffix.lower() != ".onnx":
        raise ValueError(f"a model's file name must end in .onnx, unlike {path}.")
    model = exported(module, rules, house_rules)
    sidecar = sidecar_for(model)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_model(path, model.data, sidecar)
    return path


def export_checkpoint(source: Path, out: Path, network: MakeNetwork | None = None) -> None:
    """Write a checkpoint's policy as ONNX, or its weights alone as a smaller checkpoint."""
    checkpoint = Checkpoint.load(source)
    config = checkpoint.config
    if out.suffix.lower() == ".safetensors":
        out.parent.mkdir(parents=True, exist_ok=True)
        checkpoint.weights_only().save(out)
    else:
        policy = checkpoint.policy(network)
        export_policy(policy, config.game_rules, out, house_rules=config.known_values)


def exported(module: nn.Module, rules: Rules, house_rules: HouseRules = ()) -> Model:
    """The checked model, in memory. It is sealed if the kernels play it as its graph does."""
    if not isinstance(module, nn.Module):
        raise ValueError(f"export_policy takes a torch module, not {quote(module)}.")
    known = _known_values(rules, house_rules)
    lapses = dict(zip(("beginner", "easy", "medium"), LAPSES[variant_name(rules)], strict=True))
    about = {"format": MODEL_FORMAT, "game": rules.game, "rules": known}
    about["lapses"] = lapses | {"hard": 0.0}
    rules = widest(rules, house_rules)
    module = copy.deepcopy(module).cpu().float().eval()
    in_torch = TorchGraph(module, rules, all_heads=True)
    positions = known_by([view for hand in sample_hands(rules.game, known) for view in hand])
    rows = torch.from_numpy(rows_of(positions))
    if not isinstance(module, BasePolicy):
        decoded = in_torch.graph.decoder(rows)
        check_logits(module, decoded.observation, decoded.history, rules)
    proto = _traced(in_torch.graph, rows[:7])
    onnx.helper.set_model_props(proto, {METADATA_KEY: json.dumps(about)})
    model = _checked(proto.SerializeToString(), in_torch, positions)
    if type(module) is Policy:
        quick = Model(model.path, _sealed(model.data, module, rules))
        outputs = quick.runner.outputs & quick.outputs - {"action"} if quick.runner else None
        if outputs and _agree(quick, model, positions, outputs):
            return quick
    return model


def _known_values(rules: Rules, house_rules: HouseRules) -> dict[str, list[Any]]:
    """By option: the values that a model accepts, in the order of the option's choices."""
    if isinstance(house_rules, str):
        raise ValueError(f"house_rules is a list of options, such as [{house_rules!r}].")
    check_house_rules(rules, house_rules)
    values = house_rules if isinstance(house_rules, Mapping) else rules.choices()
    every = [rules, *(make_rules(rules, {n: v}) for n in house_rules for v in values[n])]
    return {
        name: [value for value in choices if any(getattr(each, name) == value for each in every)]
        for name, choices in rules.choices().items()
    }


class _OpaqueBody(nn.Module):
    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.inner = body

    def forward(self, suits: Tensor, table: Tensor, pools: Tensor) -> Any:
        return opaque(self.inner, suits=suits, table=table, pools=pools)


def _traced(graph: Graph, rows: Tensor) -> onnx.ModelProto:
    """If our policy's layers have been changed past what the tracer knows, torch exports them."""
    with suppress(UnknownStepError):
        return to_onnx(graph, rows, graph.outputs)
    graph.module.body = _OpaqueBody(graph.module.get_submodule("body"))
    return to_onnx(graph, rows, graph.outputs)


def _checked(data: bytes, in_torch: TorchGraph, positions: Records) -> Model:
    outputs = in_torch.outputs - {"action", "novice"}  # near ties may fall either way
    try:
        model = Model("the exported model", data)
        singles = (positions[i : i + 1] for i in range(0, len(positions), len(positions) // 8))
        agrees = all(_agree(model, in_torch, each, outputs) for each in (positions, *singles))
    except Exception as error:  # onnxruntime's errors share no narrower base
        cause = error.__cause__ or error
        raise ValueError(f"onnxruntime cannot run the exported module: {cause}") from error
    if not agrees:
        raise ValueError(
            "the exported graph disagrees with the module. Is the module random, or does one row's "
            "result depend on the others in its batch?"
        )
    return model


def _agree(one: Evaluator, other: Evaluator, known: Records, outputs: Iterable[str]) -> bool:
    names = list(outputs)
    return all(
        ours.shape == theirs.shape
        and np.allclose(ours, theirs, rtol=0, atol=CLOSE * max(1, np.abs(theirs).max()))
        for ours, theirs in zip(one.ask(known, *names), other.ask(known, *names), strict=True)
    )


def _sealed(data: bytes, policy: Policy, rules: Rules) -> bytes:
    """Protobuf lets a metadata entry follow a whole model. A weight that is not found voids it."""
    weights = {
        name: (data.find(x.astype("<f4").tobytes("F")), x.shape, "F")
        for name, x in arrays_of(policy).items()
    }
    seal = {"format": SEAL_FORMAT, "architecture": ARCHITECTURE, "is_decisive": policy.is_decisive}
    text = json.dumps(seal | {"game": rules.game, "rules": rules.options(), "weights": weights})
    entry = onnx.StringStringEntryProto(key=SEAL_KEY, value=text + "0" * DIGEST)
    data += bytes(onnx.ModelProto(metadata_props=[entry]).SerializeToString())[:-DIGEST]
    return data + hashlib.sha256(data).hexdigest().encode()
