"""A run's settings: those of its config and its caller, or on resuming, of its `config.toml`."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from shelem_env.bots.loading import split_spec
from shelem_env.formats.files import write_together

from ..config import Config, make_config, overridden, read_config
from ..unused import in_force, refuse_unused, unused_keys
from .folder import MARKER, RUN_FORMAT

SETTINGS = "config.toml"
FIXED_KEYS = ("game", "trainer", "features", "policy", "critic", "init")
FREE_KEYS = ("eval_opponent", "final_deals", "export", "network", "device", "processes", "threads")
"""What may change although a run has nothing left to learn."""
Values = Mapping[str, Any]


def _dotted(values: Values, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= (
            _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def combined(stated: Values, asked: Values, source: str, fallback: Values | None = None) -> Config:
    """The `stated` values under the `asked` ones.

    A key without effect is refused, unless it is a stated one that an asked one switched off.
    """
    values = overridden(overridden(fallback or {}, _dotted(stated)), asked)
    config, switched_off = make_config(values, source), set[str]()
    with suppress(ValueError):  # the stated values need not be a whole config
        switched_off = stated.keys() - unused_keys(make_config(stated, source)).keys()
    keys = {key.partition(".")[0] for key in asked} | (stated.keys() - switched_off)
    refuse_unused(config, keys, source)
    return config


def file_last_seen(folder: Path) -> dict[str, Any] | None:
    """What the config file said when the run last started, against which its edits show."""
    with suppress(OSError, ValueError, KeyError, TypeError):  # the marker may be empty
        return dict(json.loads((folder / MARKER).read_bytes())["config_file"])
    return None


def resumed(
    folder: Path, saved: Config | None, file: Values, settings: Values, source: str
) -> Config:
    """The run's settings, under the config file's edits since it last started, under `settings`.

    `saved` is the last checkpoint's config, which stands in for a missing `config.toml`.
    """
    if (folder / SETTINGS).is_file():
        kept = read_config(str(folder / SETTINGS))
    elif saved:
        kept = in_force(saved)
    else:
        return combined(file, settings, source)
    now, then = _dotted(file), _dotted(file_last_seen(folder) or file)
    if is_own_file(folder, source):
        then = now
    kept = overridden({}, {k: x for k, x in _dotted(kept).items() if k in now or k not in then})
    named = overridden(file, settings)
    edits = {key: x for key, x in now.items() if then.get(key) != x or key == "game"}
    edits |= settings
    if names_latest_model(edits.get("init")) and str(kept.get("init")).startswith("neural,"):
        del edits["init"]  # the run wrote down which version that was
    config = combined(kept, edits, source, fallback=file)
    for key in ("network", "reward", "opponents", "partners", "eval_opponent"):
        value = getattr(config, key)
        is_code = key in ("network", "reward") or any(map(_imports, _listed(value)))
        if is_code and value and _listed(named.get(key)) != _listed(value):
            raise ValueError(
                f"the run in {folder} has {key} = {json.dumps(value)}. A run's folder imports "
                f"nothing, so name that again: in the config, or with --set {key}=."
            )
    return config


def names_latest_model(init: object) -> bool:
    return str(init).strip().lower() == "neural"


def is_own_file(folder: Path, source: str) -> bool:
    return Path(source).resolve() == (folder / SETTINGS).resolve()


def _listed(specs: Any) -> list[Any]:
    return list(specs) if isinstance(specs, list | tuple) else [specs]


def _imports(spec: object) -> bool:
    name = split_spec(str(spec))[0]
    return ":" in name and not name.lower().endswith(".onnx")


def check_fixed(before: Config, now: Config) -> None:
    """Refuse a change that the run's weights cannot follow."""
    for key in FIXED_KEYS:
        old, new = getattr(before, key), getattr(now, key)
        if old != new and key not in unused_keys(before):
            raise ValueError(
                f"cannot resume with {key} {new}: the run has {old}. "
                "Start a new run with another --out."
            )
    if bool(before.network) != bool(now.network):
        raise ValueError(f"cannot resume with network {now.network}: the run has {before.network}.")


def announce_changes(before: Config, now: Config, *, is_over: bool) -> None:
    """Print what changes, or refuse it if the run `is_over` both with and without the changes."""
    olds, news = (_dotted(config.model_dump(mode="json")) for config in (before, now))
    unused = unused_keys(before).keys() & unused_keys(now).keys()
    for key in olds | news:
        if olds.get(key) != news.get(key) and key.partition(".")[0] not in unused:
            old, new = (json.dumps(x[key]) if key in x else "the default" for x in (olds, news))
            if is_over and key not in FREE_KEYS:
                raise ValueError(
                    f"{key} = {new} would have no effect, since the run has reached its end. "
                    "Raise decisions or minutes, whichever it has reached."
                )
            print(f"Resuming with {key} changed from {old} to {new}.", file=sys.stderr)


def write_settings(folder: Path, config: Config, file: Values, source: str) -> None:
    seen = file_last_seen(folder) if is_own_file(folder, source) else file
    text = "# Every setting of this run. As a config, it repeats the run.\n"
    marker = json.dumps({"format": RUN_FORMAT, "config_file": seen}, default=str)
    # The marker is replaced last, so that no edit counts as seen before it is in force.
    write_together(
        {
            folder / MARKER: marker.encode(),
            folder / SETTINGS: (text + tomli_w.dumps(in_force(config))).encode(),
        }
    )
