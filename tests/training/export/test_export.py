"""Any torch module exports to a model that plays; anything else is refused."""

import json

import numpy as np
import onnx
import pytest
import torch

from shelem_env import Game, load_bot
from shelem_env.bots.model import METADATA_KEY
from shelem_env.formats.layout import observation_size
from shelem_training import export_policy
from support import ROOT, VARIANTS, mover_views

RULES = VARIANTS["shelem"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(observation_size(RULES), 71))
    return module, export_policy(module, "shelem", tmp_path_factory.mktemp("model") / "mine.onnx")


def test_a_plain_module_gives_its_own_probabilities(exported):
    module, path = exported
    assert module.training
    bot = load_bot(path)
    for view in mover_views(RULES, range(2)):
        legal, policy = view.legal_actions(), bot.policy(view)
        logits = module[1](torch.from_numpy(view.observation()["observation"]))
        expected = dict(zip(legal, logits[legal].softmax(0).tolist(), strict=True))
        for suit in {action // 13 for action in legal}:  # equivalent cards share within a suit
            ours, theirs = (sum(p[a] for a in legal if a // 13 == suit) for p in (policy, expected))
            assert ours == pytest.approx(theirs, abs=1e-5)
        assert policy[bot.act(view)] > 0


def test_the_file_loads_in_old_runtimes_and_names_no_local_path(exported):
    model = onnx.load(exported[1])
    assert (model.ir_version, [opset.version for opset in model.opset_import]) == (8, [18])
    assert [output.name for output in model.graph.output] == ["probabilities", "action"]
    assert str(ROOT).encode() not in exported[1].read_bytes()


def test_a_model_refuses_rules_that_it_does_not_know(exported):
    bot = load_bot(exported[1])
    for game, cause in [
        (Game("hokm"), "plays shelem, not hokm"),
        (Game("shelem", trump_by="lead"), "shelem train shelem-quick --set rules.trump_by=lead"),
        (Game("shelem", jokers=True), "shelem train shelem-quick --set rules.jokers=true"),
    ]:
        with pytest.raises(ValueError, match=cause):
            bot.act(game.view(game.turn))


def test_files_that_are_no_models_are_refused(exported, tmp_path):
    def with_metadata(properties):
        model = onnx.load(exported[1])
        onnx.helper.set_model_props(model, properties)
        return model.SerializeToString()

    for data, cause in [
        (exported[1].read_bytes()[:50_000], "cut short"),
        (b"hello", "not an ONNX model"),
        (with_metadata({}), "not a shelem-env model"),
        (with_metadata({METADATA_KEY: json.dumps({"format": 2})}), "format 2.*Upgrade"),
    ]:
        (tmp_path / "bad.onnx").write_bytes(data)
        with pytest.raises(ValueError, match=cause):
            load_bot(tmp_path / "bad.onnx")


def test_a_module_of_the_wrong_shape_writes_nothing(tmp_path):
    broken = torch.nn.Linear(observation_size(RULES), 71)
    torch.nn.init.constant_(broken.bias, np.nan)
    for module, cause in [
        (torch.nn.Linear(10, 71), r"must map float32\[\d+, 651\]"),
        (torch.nn.Linear(observation_size(RULES), 56), r"but it gave \[\d+, 56\]"),
        (broken, "not numbers"),
    ]:
        with pytest.raises(ValueError, match=cause):
            export_policy(module, RULES, tmp_path / "bad.onnx")
    assert not list(tmp_path.iterdir())
