"""A run can always go on."""

import json
import signal

import pytest
import torch

from shelem_env import Game, load_bot
from shelem_training import train
from shelem_training.export.writer import export_checkpoint
from shelem_training.run.folder import Run, last_whole
from training_support import TINY, run


@pytest.fixture(autouse=True)
def no_export(monkeypatch):
    monkeypatch.setattr(Run, "finish", lambda _, progress, network: progress)


def test_a_run_keeps_its_settings_and_says_which_change(tmp_path, capsys):
    run(tmp_path, clip=0.11, **{"rules.target": 5})
    run(tmp_path, resume=True, decisions=1536)
    config = last_whole(tmp_path).config
    assert (config.clip, config.game_rules.target) == (0.11, 5)
    said = [line for line in capsys.readouterr().err.splitlines() if "Resuming" in line]
    assert said == ["Resuming with decisions changed from 1024 to 1536."]


def test_an_edit_to_the_config_counts_as_a_change(tmp_path):
    train(TINY | {"clip": 0.3}, tmp_path, seed=4)
    train(TINY | {"clip": 0.1, "decisions": 1536}, tmp_path, resume=True)
    config = last_whole(tmp_path).config
    assert (config.clip, config.seed, config.decisions) == (0.1, 4, 1536)


@pytest.mark.parametrize("kept", [1 / 3, 0.99])
def test_a_checkpoint_that_ends_in_zeros_is_known_for_damaged(tmp_path, kept):
    run(tmp_path / "run", checkpoint_seconds=0)
    last = max(tmp_path.glob("run/checkpoints/*.safetensors"))
    data = last.read_bytes()
    last.write_bytes(data[: int(len(data) * kept)].ljust(len(data), b"\0"))
    with pytest.raises(ValueError, match="damaged"):
        export_checkpoint(last, tmp_path / "bot.onnx")
    assert run(tmp_path / "run", resume=True).decisions == 1024
    assert last.with_suffix(".damaged").exists()


@pytest.mark.parametrize("ending", [b"\n", b"\r\n\r\n", b'{"decisions": 10', b"\0\0\0", b"[]\n"])
def test_a_damaged_end_of_the_log_costs_only_itself(tmp_path, ending):
    run(tmp_path, decisions=512)
    with (tmp_path / "metrics.jsonl").open("ab") as file:
        file.write(ending)
    run(tmp_path, resume=True, decisions=1024)
    lines = (tmp_path / "metrics.jsonl").read_text().splitlines()
    assert [json.loads(line)["decisions"] for line in lines] == [0, 512, 1024]


def test_a_sane_rate_resumes_a_run_that_diverged(tmp_path):
    with pytest.raises(ValueError, match="lower learning_rate"):
        run(tmp_path, learning_rate=1e9, decisions=10**6, checkpoint_seconds=0)
    assert run(tmp_path, resume=True, learning_rate=1e-3, decisions=4096).decisions == 4096
    assert last_whole(tmp_path).tensors["policy.suit_head.weight"].abs().max() < 10


def test_ctrl_c_while_imitating_saves(tmp_path, monkeypatch):
    game, bot = Game("hokm", seed=0, max_hands=3), load_bot("heuristic")
    while not game.is_over:
        game.play(bot.act(game.view(game.turn)))
    (records := tmp_path / "games.jsonl").write_text(game.to_json())
    run(tmp_path / "untaught", decisions=0)
    monkeypatch.setattr(Run, "is_save_due", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "run", records=[records], record_epochs=1000)
    taught, untaught = (last_whole(tmp_path / name) for name in ("run", "untaught"))
    assert taught.progress.decisions == 0
    assert not torch.equal(
        *(each.tensors["policy.suit_head.weight"] for each in (taught, untaught))
    )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"tables": 10**6, "steps": 4000}, "tables or steps"),
        ({"policy": {"suit": 4096, "suit_hidden": 4096, "trunk": 4096, "blocks": 32}}, "sizes"),
    ],
)
def test_a_run_that_cannot_fit_is_refused_with_its_size(tmp_path, monkeypatch, keys, cause):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 8e9}))
    with pytest.raises(ValueError, match=rf"about [\d,]+ GB.*has 8 GB.*{cause}"):
        run(tmp_path / "run", **keys)
    assert not any(tmp_path.iterdir())
