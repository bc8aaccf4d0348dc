"""What the commands call: start a run on one process or many."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import Any

from shelem_env.bots import load_bot
from shelem_env.bots.model import variant_name
from shelem_env.formats.files import shipped

from .checkpoint import Checkpoint
from .config import Config, make_config
from .ppo.trainer import Trainer
from .run.folder import Run, feature_set_of, last_checkpoint, stop_requests
from .run.hardware import Hardware
from .run.life import BaseTrainer
from .run.ranks import LostRankError, Ranks

Summary = dict[str, Any]


def train(config: Config, folder: Path, *, resume: bool = False) -> Summary | None:
    """Train, export and evaluate. Gives `result.json`'s contents, or None on a later rank.

    Raises KeyboardInterrupt, with a checkpoint saved, if it is asked to stop.
    """
    load_bot(config.eval_opponent).check(config.game_rules)
    if resume and "features" not in config.model_fields_set:
        kept = {"features": feature_set_of(folder) or config.features}
        config = make_config(config.model_dump() | kept, str(folder))
    config, init = _starting_point(config)
    try:
        return _train(config, folder, init, resume)
    except FloatingPointError as error:
        raise ValueError(
            f"training stopped because {error}. The last good checkpoint is kept in "
            f"{folder / 'checkpoints'}; try --resume with a lower learning_rate."
        ) from None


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


def _train(config: Config, folder: Path, init: Checkpoint | None, resume: bool) -> Summary | None:
    ranks = Ranks.from_torchrun()
    hardware = Hardware.choose(config, ranks.local_rank)
    is_launcher = "RANK" not in os.environ and not hardware.is_cuda
    if is_launcher:
        ranks = Ranks(size=min(config.processes, os.cpu_count() or 1))
    trainer: BaseTrainer
    if config.trainer == "sb3":
        from .sb3.trainer import Sb3Trainer  # it says so if the extra is missing

        trainer = Sb3Trainer(config, hardware, ranks, init)
    else:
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
        return run.finish(trainer.progress) if run else None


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
