"""Action ids, and cards as people type them."""

import numpy as np
import pytest

from shelem_env import Game, action_id, action_text


def test_ids_never_change_meaning():
    expected = [rank + suit for suit in "CDHS" for rank in "23456789TJQKA"]
    expected += ["trump:C", "trump:D", "trump:H", "trump:S", "pass"]
    expected += [f"bid:{bid}" for bid in range(100, 170, 5)] + ["BJ", "RJ"]
    expected += [f"bid:{bid}" for bid in range(170, 205, 5)]
    expected += ["trump:saras", "trump:naras", "trump:tak-naras", "keep", "discard"]
    assert [action_text(action) for action in range(85)] == expected
    assert [action_id(text) for text in expected] == list(range(85))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("10h", "TH"),
        (" as\r\n", "AS"),
        ("A♠", "AS"),
        ("♠A", "AS"),
        ("♥\ufe0f10", "TH"),
        ("Q❤\ufe0f", "QH"),
        ("۱۰♦", "TD"),
        ("\u200f۷c", "7C"),
        ("ＡＳ", "AS"),
        ("PASS", "pass"),
        ("Bid ۱۲۰", "bid:120"),
        ("trump:♣", "trump:C"),
        ("trump: Hearts", "trump:H"),
        ("trump:tak naras", "trump:tak-naras"),
        ("rj", "RJ"),
    ],
)
def test_typed_actions_are_understood(typed, meant):
    assert action_text(action_id(typed)) == meant


@pytest.mark.parametrize("text", ["", "1S", "11H", "AX", "AS KS", "bid:101", "bid:95", "12", "??"])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="is not an action"):
        action_id(text)


@pytest.mark.parametrize("action", [-1, 85, 2**70, 1.0, True, "AS", None, np.array([1, 2])])
def test_only_ids_have_text(action):
    with pytest.raises(ValueError, match="from 0 to 84"):
        action_text(action)


@pytest.mark.parametrize(
    "retype",
    [
        str.lower,
        str.split,
        lambda cards: cards.replace("T", "10").replace(" ", ", "),
        lambda cards: cards.replace(" ", "،"),
        lambda cards: cards.replace(" ", "\u00a0\u2003\t"),
        lambda cards: cards.replace("S", "♠\ufe0f").replace("5", "۵"),
        lambda cards: [action_id(card) for card in cards.split()],
        lambda cards: np.array([action_id(card) for card in cards.split()]),
    ],
)
def test_a_deal_reads_alike_however_it_is_typed(retype):
    deal = [" ".join(rank + suit for rank in "23456789TJQKA") for suit in "CDHS"]
    clean, typed = (Game("hokm", seed=0, deals=[d]) for d in (deal, list(map(retype, deal))))
    assert typed.to_json() == clean.to_json()
