"""A run's folder: what it holds, and that nothing in it is ever lost."""

import json
import shutil
from types import SimpleNamespace

import pytest
import safetensors.torch
import torch

from shelem_env.bots.model import VERSIONS
from shelem_training import train
from shelem_training.checkpoint import KEY, Checkpoint
from shelem_training.export.writer import export_checkpoint
from shelem_training.ppo.loss import Learner
from shelem_training.run import folder as runs
from support import shelem
from training_support import run, tiny_config, tiny_trainer


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, run(folder, checkpoint_seconds=0)


@pytest.fixture
def folder(finished, tmp_path, monkeypatch):
    """A copy of the finished run, in which later runs skip the slow export."""
    monkeypatch.setattr(runs.Run, "finish", lambda _, progress, network: progress)
    return shutil.copytree(finished[0], tmp_path / "run")


def checkpoints(folder):
    return sorted(folder.glob("checkpoints/*.safetensors"))


def test_a_run_leaves_a_model_logs_and_a_picture(finished):
    folder, summary = finished
    result = json.loads((folder / "result.json").read_text())
    assert (result["mean"], result["decisions"]) == (summary.result.mean, 1024)
    assert summary.policy == folder / "policy.onnx"
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert b"eval/score" in next(folder.glob("tensorboard/events*")).read_bytes()
    assert [int(path.stem) for path in checkpoints(folder)] == [0, 512, 1024]
    flags = "--deals", result["deals"], "--seed", result["seed"], "--json"
    done = shelem("eval", result["game"], result["model"], result["opponent"], *flags)
    assert json.loads(done.stdout)["ci95"] == result["ci95"]


def test_the_best_checkpoint_is_kept_and_is_chosen_on_other_deals(tmp_path, monkeypatch):
    scores, seeds, exported = iter([0.0, 0.3, 0.1, 0.2, 0.25, -1.0]), [], []

    def evaluate(*_, deals, seed):
        seeds.append(seed)
        return SimpleNamespace(mean=next(scores), ci95=(0, 0))

    monkeypatch.setattr(runs, "evaluate", evaluate)
    monkeypatch.setattr(runs, "export_checkpoint", lambda path, *_: exported.append(path))
    assert run(tmp_path, export="best", decisions=2048, keep_checkpoints=1).result.mean == -1
    assert [int(path.stem) for path in checkpoints(tmp_path)] == [512, 2048]
    assert exported == checkpoints(tmp_path)[:1]
    assert seeds[-1] not in seeds[:-1]


def test_a_runs_config_repeats_it(folder, tmp_path):
    train(folder / "config.toml", tmp_path / "again")
    first, again = (runs.last_whole(each) for each in (folder, tmp_path / "again"))
    assert first.config == again.config
    assert all(torch.equal(again.tensors[name], x) for name, x in first.tensors.items())


@pytest.mark.parametrize("resume", [False, True])
def test_a_finished_model_without_its_checkpoints_is_kept(folder, resume):
    shutil.rmtree(folder / "checkpoints")
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    with pytest.raises(ValueError, match="holds a finished model"):
        run(folder, resume=resume, seed=1)
    assert {path: path.read_bytes() for path in before} == before


def test_an_existing_run_or_folder_is_never_overwritten(folder, tmp_path):
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with pytest.raises(ValueError, match=r"already holds a run. Add --resume"):
        run(folder)
    with pytest.raises(ValueError, match="cannot resume with game shelem"):
        run(folder, game="shelem", resume=True)
    with pytest.raises(ValueError, match="holds other files"):
        run(tmp_path, resume=True)
    assert {path: path.read_bytes() for path in before} == before


def test_two_runs_cannot_share_a_folder(folder):
    with (
        runs.Run.open(folder, tiny_config(), resume=True),
        pytest.raises(ValueError, match="another process is training"),
    ):
        run(folder, resume=True)


@pytest.mark.parametrize(
    "keys", [{"opponents": ["heurstic"]}, {"eval_opponent": "x"}, {"init": "missing.safetensors"}]
)
def test_a_mistake_writes_nothing(tmp_path, keys):
    with pytest.raises(ValueError, match=r"unknown bot|no checkpoint file"):
        run(tmp_path / "run", **keys)
    assert not (tmp_path / "run").exists()


def test_resume_skips_a_cut_checkpoint_and_restores_the_optimiser(folder):
    last = checkpoints(folder)[-1]
    last.write_bytes(last.read_bytes()[:-100])
    assert run(folder, decisions=2048, resume=True).decisions == 2048
    assert Checkpoint.load(checkpoints(folder)[-1]).tensors["optimiser.steps"] == 2048 // 256
    logged = [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]
    assert [entry["decisions"] for entry in logged] == [0, 512, 1024, 1536, 2048]


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(folder, monkeypatch):
    real = Learner._loss
    monkeypatch.setattr(Learner, "_loss", lambda *given: [x * torch.nan for x in real(*given)])
    before = checkpoints(folder)
    with pytest.raises(ValueError, match=r"not finite. The last good checkpoint is kept"):
        run(folder, decisions=4096, checkpoint_seconds=0, resume=True)
    assert checkpoints(folder) == before
    assert all(x.isfinite().all() for x in Checkpoint.load(before[-1]).tensors.values())


def test_init_takes_weights_and_sizes_from_a_checkpoint(folder, tmp_path):
    export_checkpoint(checkpoints(folder)[-1], small := tmp_path / "weights.safetensors")
    assert small.stat().st_size < checkpoints(folder)[-1].stat().st_size / 3
    run(tmp_path / "next", init=str(small), policy={}, seed=5, decisions=0)
    first, given = Checkpoint.load(checkpoints(tmp_path / "next")[0]), Checkpoint.load(small)
    assert all(torch.equal(first.tensors[name].half(), x) for name, x in given.tensors.items())
    with pytest.raises(ValueError, match=r"policy.trunk is 64, but the network of init has 16"):
        run(tmp_path / "other", init=str(small), policy={"trunk": 64})
    with pytest.raises(ValueError, match=r"network for hokm, but this config trains .* hokm-3p"):
        run(tmp_path / "other", init=str(small), rules={"players": 3})


def test_fine_tuning_keeps_the_settings_that_the_caller_leaves_alone(folder, tmp_path):
    run(tmp_path / "next", init="neural,version=2", policy={}, critic={}, decisions=0, sense=0.3)
    config = runs.last_whole(tmp_path / "next").config
    assert (config.learning_rate, config.entropy, config.sense) == (0.0007, (0.01, 0.002), 0.3)


def test_a_run_writes_down_the_version_that_it_started_from(folder, tmp_path, monkeypatch):
    config = {"game": "hokm", "decisions": 0, "eval_deals": 2, "device": "cpu"}
    train(config, tmp_path / "next", init="Neural")
    started = runs.last_whole(tmp_path / "next").config
    assert started.init == f"neural,version={len(VERSIONS)}"
    monkeypatch.setitem(VERSIONS, "99", "v1")
    train(config, tmp_path / "next", resume=True, init="neural")
    train(tmp_path / "next/config.toml", tmp_path / "again")
    assert runs.last_whole(tmp_path / "again").config == started


def test_init_takes_the_last_checkpoint_of_a_runs_folder(folder, tmp_path):
    run(tmp_path / "next", init=str(folder), decisions=0)
    first = Checkpoint.load(checkpoints(tmp_path / "next")[0]).tensors
    last = Checkpoint.load(checkpoints(folder)[-1]).tensors
    assert all(torch.equal(first[name], last[name]) for name in last if "optimiser" not in name)
    with pytest.raises(ValueError, match="is not a run's folder"):
        run(tmp_path / "other", init=str(tmp_path))


def test_files_that_are_no_checkpoints_are_refused(folder, tmp_path):
    path = tmp_path / "x.safetensors"
    torch.save({"weights": torch.zeros(1)}, path)
    with pytest.raises(ValueError, match=r"is not a \.safetensors checkpoint"):
        Checkpoint.load(path)
    safetensors.torch.save_file({}, path, {KEY: '{"format": 3}'})
    with pytest.raises(ValueError, match=r"format 3.*Upgrade"):
        Checkpoint.load(path)
    with pytest.raises(ValueError, match=r"no usable policy\."):
        tiny_trainer(Checkpoint.load(checkpoints(folder)[0]), policy={"trunk": 24})
