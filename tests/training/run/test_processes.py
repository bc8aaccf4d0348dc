"""Training in real processes: signals, and two ranks on loopback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from shelem_training.checkpoint import Checkpoint
from support import ROOT
from training_support import TINY_FLAGS

pytestmark = pytest.mark.slow
ENDLESS = ["--set=decisions=1000000000", "--set=checkpoint_seconds=0"]


@contextmanager
def started(tmp_path, *flags, launcher=()):
    command = [sys.executable, *launcher, ROOT / "tests" / "rank_probe.py", "train", "hokm-quick"]
    process = subprocess.Popen(
        [*command, f"--out={tmp_path / 'run'}", *TINY_FLAGS, "--set=learn_share=1", *flags],
        env=os.environ | {"NOTES": str(tmp_path), "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.communicate(timeout=60)


def saved(tmp_path):
    return max((int(path.stem) for path in tmp_path.glob("run/checkpoints/[0-9]*s")), default=-1)


def wait_for(condition, process):
    deadline = time.monotonic() + 240
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_killed_run_resumes_and_a_signal_to_all_its_processes_saves(tmp_path, stop):
    with started(tmp_path, *ENDLESS, "--set=processes=1") as process:
        wait_for(lambda: saved(tmp_path) > 1024, process)
        process.kill()
    reached = saved(tmp_path)
    with started(tmp_path, *ENDLESS, "--resume", "--set=processes=2") as process:
        wait_for(lambda: saved(tmp_path) > reached, process)
        os.killpg(process.pid, stop)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Stopped. Add --resume" in errors
    assert "Traceback" not in errors
    last = Checkpoint.load(max(tmp_path.glob("run/checkpoints/[0-9]*s")))
    assert last.tensors["optimiser.steps"] * 256 == last.progress.decisions > reached


def test_two_torchrun_ranks_agree_and_resume_after_one_is_killed(tmp_path):
    def torchrun(name):
        return [
            *("-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"),
            *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file"),
            f"--rdzv-endpoint={tmp_path / name}",
        ]

    with started(tmp_path, *ENDLESS, launcher=torchrun("first")) as process:
        wait_for(lambda: saved(tmp_path) > 1024, process)
        os.kill(int((tmp_path / "rank1.pid").read_text()), signal.SIGKILL)
        assert process.wait(timeout=120) != 0
    goal = saved(tmp_path) + 1024
    flags = "--resume", f"--set=decisions={goal}"
    with started(tmp_path, *flags, launcher=torchrun("second")) as process:
        assert process.wait(timeout=240) == 0, process.stderr.read()
    (weights, role), (other_weights, other_role) = (
        (tmp_path / f"rank{rank}").read_text().split() for rank in (0, 1)
    )
    assert weights == other_weights
    assert (role, other_role) == ("writer", "silent")
    last = Checkpoint.load(max(tmp_path.glob("run/checkpoints/[0-9]*s")))
    assert last.tensors["optimiser.steps"] * 256 == last.progress.decisions == goal
