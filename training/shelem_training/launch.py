"""`train`: from a config to a finished run, on one process or many."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack, nullcontext
from pathlib import Path
from threading import Event
from typing import Any

from shelem_env.bots import BotSpec, load_bot
from shelem_env.bots.loading import split_spec
from shelem_env.bots.model import check_version, shipped_path, variant_name
from shelem_env.machine import usable_cores

from .checkpoint import Checkpoint
from .config import Config, make_config, read_config
from .export.writer import exported
from .hooks import Callback, Hooks, function_for, is_users_fault, name_of
from .ppo.trainer import Trainer
from .ppo.workers import other_ranks
from .run.folder import Finished, Run, last_whole, stop_requests
from .run.hardware import Hardware, uses_gpu
from .run.loop import BaseTrainer
from .run.ranks import Ranks
from .run.settings import (
    announce_changes,
    check_fixed,
    combined,
    names_latest_model,
    resumed,
    write_settings,
)

INHERITED = {"learning_rate", "entropy", "sense", "natural"}
"""From `init`, whose training the defaults for a new network would undo."""


def train(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    callback: Callback | None = None,
    **settings: Any,
) -> Finished | None:
    """Train a bot in the folder `out`, export it and evaluate it, as `shelem train` does.

    Args:
        config: A TOML file, the name of a shipped config, or a dict of config keys.
        out: The run's folder.
        resume: Whether to carry on the run that the folder holds, if it holds one.
        callback: A function that gets each logged dict of metrics. By returning False it ends
            the run as if its time were up.
        **settings: Config keys, which override those of `config`. `network` and `reward` may be
            functions. `opponents`, `partners` and `eval_opponent` take bot objects too.

    Returns:
        The finished run, or None on every rank but the first under torchrun.

    Raises:
        ValueError: A setting is wrong or would have no effect, the folder holds other work, or
            training has diverged.
        TypeError: `callback` is not a function.
        KeyboardInterrupt: Ctrl-C or SIGTERM stopped the run. A checkpoint was saved.
    """
    if callback is not None and not callable(callback):
        raise TypeError("callback must be a function that takes a dict of metrics.")
    folder, source = Path(out), "the config" if isinstance(config, Mapping) else os.fspath(config)
    file = dict(config) if isinstance(config, Mapping) else read_config(source)
    network, reward = (
        function_for(key, (file | settings).get(key)) for key in ("network", "reward")
    )
    bots: dict[str, BotSpec] = {}
    file, settings, ranks = _plain(file, bots), _plain(settings, bots), Ranks.from_torchrun()
    hooks = Hooks(network, reward, bots)
    with ExitStack() as stack:
        stack.enter_context(ranks.connected())
        given = json.dumps([file, settings], default=str, sort_keys=True)
        if ranks.any(given != ranks.writers(given)):
            raise ValueError(
                "the ranks have different settings. Give each the same config and --set values."
            )
        if not ranks.is_writer:  # only the writer's machine need have the folder and `init`
            checked = make_config(ranks.writers(None), source)
            trainer = _trainer(checked, ranks, None, hooks)
            with stop_requests() as stop:
                _learn(trainer, None, stop, folder)
            return None
        last = last_whole(folder) if resume else None
        checked = (
            resumed(folder, last.config if last else None, file, settings, source)
            if resume
            else combined(file, settings, source)
        )
        init = None if last or not checked.init else _starting_point(checked, checked.init)
        checked = _carried_on_from(init, checked) if init else checked
        checked = _with_usable_processes(checked, is_asked="processes" in settings)
        if last:
            check_fixed(last.config, checked)
        opponent = bots.get(checked.eval_opponent, checked.eval_opponent)
        load_bot(opponent).check(checked.game_rules)
        ranks.writers(checked.model_dump(mode="json"))
        helpers = checked.processes - 1
        trainer = _trainer(checked, Ranks(size=1 + helpers) if helpers else ranks, init, hooks)
        if last:
            trainer.resume(last)
            is_over = trainer.is_over and last.progress.share(last.config) >= 1
            announce_changes(last.config, checked, is_over=is_over)
        exported(trainer.networks.policy, checked.game_rules, checked.known_values)  # or refused
        run = stack.enter_context(Run.open(folder, checked, resume=resume))
        run.callback, run.opponent = callback, opponent
        write_settings(folder, checked, file, source)
        with (
            stop_requests() as stop,
            other_ranks(checked, hooks, helpers) as meeting_file,
            trainer.ranks.connected(meeting_file) if helpers else nullcontext(),
        ):
            _learn(trainer, run, stop, folder)
        return run.finish(trainer.progress, hooks.network)


def _learn(trainer: BaseTrainer, run: Run | None, stop: Event, folder: Path) -> None:
    try:
        is_done = trainer.train(run, stop)
    except FloatingPointError as error:
        if is_users_fault(error):
            raise
        raise ValueError(
            f"training stopped because {error}. The last good checkpoint is kept in "
            f"{folder / 'checkpoints'}; try --resume with a lower learning_rate."
        ) from None
    if not is_done:
        raise KeyboardInterrupt


def _plain(value: Any, bots: dict[str, BotSpec]) -> Any:
    """As a config file would have it: functions by name, paths as text, and bots by a new label."""
    if isinstance(value, Mapping):
        return {key: _plain(each, bots) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, bots) for each in value]
    if hasattr(value, "act"):
        bots[label := f"<{name_of(value)} {len(bots) + 1}>"] = value
        return label
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return name_of(value) if callable(value) else value


def _carried_on_from(init: Checkpoint, config: Config) -> Config:
    shapes = {name: getattr(init.config, name) for name in ("policy", "critic")}
    for name, shape in shapes.items():
        for key, size in getattr(config, name).model_dump(exclude_unset=True).items():
            if key == "blocks" and size > shape.blocks:
                shapes[name] = shape.model_copy(update={key: size})
            elif size != getattr(shape, key):
                raise ValueError(
                    f"{name}.{key} is {size}, but the network of init has {getattr(shape, key)}. "
                    "Drop one of the two: only blocks can be added."
                )
    kept = {key: getattr(init.config, key) for key in INHERITED - config.model_fields_set}
    if names_latest_model(config.init):
        kept["init"] = f"neural,version={check_version(None)}"  # so that later releases repeat it
    return config.model_copy(update=shapes | kept)


def _with_usable_processes(config: Config, *, is_asked: bool) -> Config:
    """At most one a core, and only one where torchrun or a GPU does the work."""
    usable = usable_cores()
    if "RANK" in os.environ or uses_gpu(config):
        usable = 1
        if is_asked and config.processes > 1:
            raise ValueError(
                "processes would have no effect on a GPU or under torchrun. Drop it, or set "
                "device=cpu and run without torchrun."
            )
    elif config.processes > usable:
        print(f"Using {usable} processes, which is one a core.", file=sys.stderr)
    return config.model_copy(update={"processes": min(config.processes, usable)})


def _starting_point(config: Config, given: str) -> Checkpoint:
    """The checkpoint that `init` names."""
    name, (spec, options) = variant_name(config.game_rules), split_spec(given)
    path = Path(given)
    if spec.lower() == "neural" and options.keys() <= {"version"}:
        path = shipped_path(config.game_rules, options.get("version")).with_suffix(".safetensors")
    init = last_whole(path) if path.is_dir() else Checkpoint.load(path)
    if init is None:
        raise ValueError(f"{path} is not a run's folder: it has no checkpoints.")
    theirs = variant_name(init.config.game_rules)
    if name not in (theirs, f"{theirs}-jokers") or init.config.trainer != config.trainer:
        raise ValueError(
            f"init: {path} holds a {init.config.trainer} network for {theirs}, "
            f"but this config trains a {config.trainer} network for {name}."
        )
    return init


def _trainer(config: Config, ranks: Ranks, init: Checkpoint | None, hooks: Hooks) -> BaseTrainer:
    hardware = Hardware.choose(config, ranks)
    if config.trainer == "sb3":
        from .sb3.trainer import Sb3Trainer  # it says so if the extra is missing

        return Sb3Trainer(config, hardware, ranks, init, hooks)
    return Trainer(config, hardware, ranks, init, hooks)
