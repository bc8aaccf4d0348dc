"""Checking a view's JSON against the rules, by replaying it."""

from typing import Any

import numpy as np

from ..engine.drivers import tables
from ..engine.encoding import replay
from ..engine.rules.constants import BURY, HIDDEN, OVER, PLAY
from ..engine.rules.hokm import FIRST_CARDS
from ..engine.rules.state import KNOWLEDGE, STATE, Records
from ..errors import quote, whole_number
from ..rules import Rules, check_scores, make_rules, rule_set
from .deals import check_cards
from .documents import MAX_VIEW_BYTES, as_list, parse_document
from .notation import ACTION_TEXTS, HIDDEN_TEXT, as_action, parse_cards
from .refusals import action_list, cause, refusal

VIEW_FORMAT = 1


def read_view(text: str | bytes) -> tuple[Rules, Records]:
    """The rules of a view, and what its seat knows."""
    view = parse_document(
        text,
        "the view",
        limit=MAX_VIEW_BYTES,
        latest=VIEW_FORMAT,
        required=("game", "seat", "dealer", "actions"),
    )
    rules = make_rules(view["game"], view.get("rules"))
    seat = whole_number("seat", view["seat"], 0, rules.players - 1)
    dealer = whole_number("dealer", view["dealer"], 0, rules.players - 1)
    lists = {
        name: [] if view.get(name) is None else parse_cards(view[name], name)
        for name in ("cards", "widow", "drawn")
    }
    check_cards(rules, [card for cards in lists.values() for card in cards])
    actions = as_list(view["actions"], "actions")
    by = None if view.get("by") is None else as_list(view["by"], "by")
    if by is not None and len(by) != len(actions):
        raise ValueError(f"by lists {len(by)} seats for {len(actions)} actions.")

    states = _deal(rules, seat, dealer, check_scores(rules, view.get("scores")), lists)
    for i, action in enumerate(actions):
        try:
            turn = int(states["public"]["turn"][0])
            _replay(states, seat, action)
            if by is not None and (type(by[i]) is not int or by[i] != turn):
                raise ValueError(f"by says seat {quote(by[i])}, but it was seat {turn}'s turn.")
        except (TypeError, ValueError) as error:
            raise ValueError(f"action {i + 1} of the view: {error}") from None
        _check_sizes(states, seat, lists, finished=False)
    _check_sizes(states, seat, lists, finished=True)
    known = np.zeros(1, KNOWLEDGE)
    tables.reveal_at(states, 0, seat, known)
    return rules, known


def _deal(
    rules: Rules, seat: int, dealer: int, scores: tuple[int, ...], lists: dict[str, list[int]]
) -> Records:
    """A table whose deck has the seat's cards in their places, and nonsense elsewhere."""
    states = np.zeros(1, STATE)
    states["public"]["rules"] = rule_set(rules)
    states["public"]["dealer"] = dealer
    states["totals"][0, : rules.teams] = scores
    sizes, deck = rule_set(rules)[0], states["deck"][0]
    for i, card in enumerate(lists["cards"][: sizes.dealt_size]):
        deck[seat * sizes.dealt_size + i] = card
    for i, card in enumerate(lists["widow"][: sizes.widow_size]):
        deck[rules.players * sizes.dealt_size + i] = card
    if rules.has_draw:
        first = 2 * FIRST_CARDS + 2 * (seat == dealer)
        places = [place + i for place in range(first, 52, 4) for i in range(2)]
        for place, card in zip(places, lists["drawn"], strict=False):
            deck[place] = card
    tables.redeal_at(states, 0)
    _check_sizes(states, seat, lists, finished=False)
    return states


def _check_sizes(
    states: Records, seat: int, lists: dict[str, list[int]], *, finished: bool
) -> None:
    """Refuse fewer cards than the seat has seen so far, and at the end more."""
    public, widow_size = states["public"], states["public"]["rules"]["widow_size"][0]
    is_hakem, is_dealt = public["hakem"][0] == seat, widow_size or public["trump"][0] >= 0
    seen = {
        "cards": public["rules"]["dealt_size"][0] if is_dealt else FIRST_CARDS * is_hakem,
        "widow": widow_size * is_hakem,
        "drawn": states["seats"]["drawn_length"][0, seat],
    }
    for name, size in seen.items():
        if len(lists[name]) < size or (finished and len(lists[name]) > size):
            raise ValueError(
                f"{name} lists {len(lists[name])} cards, but after {public['length'][0]} actions "
                f"seat {seat} has seen {size} there."
            )


def _replay(states: Records, seat: int, given: Any) -> None:
    turn, phase = states["public"]["turn"][0], states["public"]["phase"][0]
    is_hidden = isinstance(given, str) and given.strip() == HIDDEN_TEXT
    action = HIDDEN if is_hidden else as_action(given)
    if not is_hidden and not 0 <= action < len(ACTION_TEXTS):
        raise ValueError(f"no action has the id {quote(action)}.")
    verdict = replay.replay_action(states, seat, action)
    if verdict == replay.FINE:
        return
    public, private = states[0].public, states[0].seats[seat]
    if phase == OVER:
        raise ValueError("the hand was already over.")
    if is_hidden:
        raise ValueError(f"{HIDDEN_TEXT} stands only for a card buried by another seat.")
    if turn == seat and verdict == replay.ILLEGAL:
        legal = action_list(*tables.legal_at(states, 0, seat))
        raise ValueError(refusal(public, private, action, legal))
    if verdict == replay.ILLEGAL and phase == BURY:
        why = f"seat {seat} cannot see a card buried by another, so write {HIDDEN_TEXT}"
    elif verdict == replay.ILLEGAL and phase == PLAY:
        why = "a card from this game's deck must be played"
    elif verdict == replay.ILLEGAL:
        why = cause(public, private, action)
    else:
        why = {
            replay.SEEN_ELSEWHERE: f"it was already played, or seat {seat} has seen it elsewhere",
            replay.SHOWN_VOID: "that seat failed to follow this suit earlier",
            replay.NO_DEAL_FITS: "after it, no deal fits the suits that seats failed to follow",
        }[verdict]
    raise ValueError(f"seat {turn} cannot have played {ACTION_TEXTS[action]}: {why}.")
