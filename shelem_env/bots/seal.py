"""The seal on a model of our own design, which lets kernels run its weights in the graph's place.

It is the file's last metadata entry: where each weight lies, and then the SHA-256 of every byte
before. Any edit breaks it, and a file without a whole seal is run as it is written.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..engine.drivers.batch import SHELEM_REWARD_UNIT
from ..engine.network.runner import Runner
from ..engine.rules.state import Floats
from ..rules import Rules, make_rules, rule_set

SEAL_KEY, SEAL_FORMAT = "shelem_env.seal", 1
DIGEST = 64


def sealed(
    data: bytes,
    weights: Mapping[str, Floats],
    rules: Rules,
    is_decisive: bool,
    as_entry: Callable[[str, str], bytes],
) -> bytes:
    """A model's bytes with a seal, if every weight can be found in them.

    `as_entry` encodes a metadata entry, which protobuf lets follow a whole model.
    """
    places = {}
    for name, weight in weights.items():
        for order in ("C", "F"):
            if (start := data.find(weight.astype("<f4").tobytes(order))) >= 0:
                places[name] = start, weight.shape, order
    if places.keys() != weights.keys():
        return data
    seal = {"format": SEAL_FORMAT, "game": rules.game, "rules": rules.options()}
    text = json.dumps(seal | {"is_decisive": is_decisive, "weights": places})
    data = (data + as_entry(SEAL_KEY, text + "0" * DIGEST))[:-DIGEST]
    return data + hashlib.sha256(data).hexdigest().encode()


def runner_for(data: bytes, metadata: Mapping[str, str]) -> tuple[Runner, Rules] | None:
    """What can run a file's weights, and the rules it was exported for; None without a seal."""
    if hashlib.sha256(data[:-DIGEST]).hexdigest().encode() != data[-DIGEST:]:
        return None
    try:
        seal: dict[str, Any] = json.loads(metadata[SEAL_KEY][:-DIGEST])
        if seal["format"] != SEAL_FORMAT:
            return None
        rules = make_rules(seal["game"], seal["rules"])
        weights = {
            name: np.ndarray(shape, "<f4", data, start, order=order)
            for name, (start, shape, order) in seal["weights"].items()
        }
        unit = SHELEM_REWARD_UNIT if rules.game == "shelem" else 1
        keywords = {
            "actions": rules.num_actions,
            "unit": unit,
            "is_decisive": bool(seal["is_decisive"]),
        }
        return Runner(rule_set(rules)[0], weights, **keywords), rules  # type: ignore[arg-type]
    except (ValueError, TypeError, LookupError, AttributeError):
        return None
