"""What the commands call: start a run on one process or many, or export a checkpoint."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Any

from shelem_env.bots import load_bot
from shelem_env.bots.model import variant_name
from shelem_env.errors import MissingExtraError
from shelem_env.formats.assets import shipped

from .checkpoint import Checkpoint, named
from .config import Config
from .export.writer import export_policy
from .model.network import Policy
from .ppo.trainer import Trainer
from .run.folder import Run, last_checkpoint, stop_requests
from .run.hardware import Hardware
from .run.ranks import LostRankError, Ranks

Summary = dict[str, Any]


def train(config: Config, folder: Path, *, resume: bool = False) -> Summary | None:
    """Train, export and evaluate. Gives `result.json`'s contents, or None on a later rank.

    Raises KeyboardInterrupt, with a checkpoint saved, if it is asked to stop.
    """
    load_bot(config.eval_opponent)._check(config.game_rules)
    config, init = _starting_point(config)
    try:
        return (_train_sb3 if config.trainer == "sb3" else _train_ppo)(config, folder, init, resume)
    except FloatingPointError as error:
        raise ValueError(
            f"training stopped because {error}. The last good checkpoint is kept in "
            f"{folder / 'checkpoints'}; try --resume with a lower learning_rate."
        ) from None


def _train_sb3(config: Config, folder: Path, init: Checkpoint | None, resume: bool) -> Summary:
    if not (find_spec("stable_baselines3") and find_spec("sb3_contrib")):
        raise MissingExtraError("Training with Stable-Baselines3", "sb3")
    with Run.open(folder, config, resume=resume) as run:
        summary: Summary = import_module("shelem_training.sb3").train(config, run, init)
    return summary


def _starting_point(config: Config) -> tuple[Config, Checkpoint | None]:
    """The checkpoint that `init` names, and the config with that checkpoint's network sizes."""
    if config.init is None:
        return config, None
    name = variant_name(config.game_rules)
    is_shipped = config.init.lower() == "neural"
    path = shipped("checkpoints") / f"{name}.safetensors" if is_shipped else Path(config.init)
    init = Checkpoint.load(last_checkpoint(path) if path.is_dir() else path)
    theirs = variant_name(init.config.game_rules)
    if theirs != name or init.config.trainer != config.trainer:
        raise ValueError(
            f"init: {path} holds a {init.config.trainer} network for {theirs}, "
            f"but this config trains a {config.trainer} network for {name}."
        )
    shapes = {"policy": init.config.policy, "critic": init.config.critic}
    return config.model_copy(update=shapes), init


def _train_ppo(
    config: Config, folder: Path, init: Checkpoint | None, resume: bool
) -> Summary | None:
    ranks = Ranks.from_torchrun()
    hardware = Hardware.choose(config, ranks.local_rank)
    is_launcher = "RANK" not in os.environ and not hardware.is_cuda
    if is_launcher:
        ranks = Ranks(size=min(config.processes, os.cpu_count() or 1))
    trainer = Trainer(config, hardware, ranks, init)
    with ExitStack() as stack:
        run = None
        if ranks.is_writer:
            run = stack.enter_context(Run.open(folder, config, resume=resume))
        with (
            stop_requests() as stop,
            _other_ranks(config, ranks.size if is_launcher else 1) as meeting_file,
            ranks.connected(hardware.device, meeting_file),
        ):
            is_done = trainer.train(run, stop)
        if not is_done:
            raise KeyboardInterrupt
        return run.finish(trainer.progress, trainer.networks.policy) if run else None


@contextmanager
def _other_ranks(config: Config, size: int) -> Iterator[str | None]:
    """Start ranks 1 and up on this machine, and give the file through which all meet."""
    if size == 1:
        yield None
        return
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "meeting"))
        arguments = [(config, Ranks(rank, size), file) for rank in range(1, size)]
        workers = [spawn.Process(target=_work, args=each, daemon=True) for each in arguments]
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited: the writer decides
        try:
            for worker in workers:
                worker.start()
            signal.signal(signal.SIGINT, handler)
            yield file
        finally:
            for worker in workers:
                worker.kill()
                worker.join()


def _work(config: Config, ranks: Ranks, meeting_file: str) -> None:
    hardware = Hardware.choose(config)
    trainer = Trainer(config, hardware, ranks, None)
    with (
        suppress(LostRankError, FloatingPointError, KeyboardInterrupt),  # the writer reports these
        ranks.connected(hardware.device, meeting_file),
    ):
        trainer.train(None, Event())


def export_checkpoint(source: Path, out: Path) -> None:
    """Write a checkpoint's policy as ONNX, or its weights alone as a smaller checkpoint."""
    checkpoint = Checkpoint.load(source)
    config = checkpoint.config
    if out.suffix.lower() == ".safetensors":
        checkpoint.weights_only().save(out)
        return
    if config.trainer == "sb3":
        policy = import_module("shelem_training.sb3").policy_of(checkpoint)
    else:
        policy = Policy(config.widest_rules, config.policy)
        checkpoint.restore(named("policy", policy))
    export_policy(policy, config.game_rules, out, house_rules=config.house_rules)
