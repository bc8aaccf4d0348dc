"""What a seat sees at the table. It is made from a `View` alone, so it holds no hidden card."""

from collections import Counter
from dataclasses import dataclass

from ..engine.rules.cards import DISCARD, KEEP, beats
from ..engine.rules.hokm import ALL_DISCARDS, DRAWS, FIRST_CARDS, HAKEM_DISCARDS
from ..engine.rules.state import HIDDEN
from ..formats.notation import ACTION_TEXTS, CARD_NUMBERS, CARD_TEXTS, HIDDEN_TEXT, members
from ..rules import rule_set
from ..view import View

Move = tuple[int, str]
"""A seat and its action."""


@dataclass(frozen=True)
class Scene:
    """Cards and actions are text. `counts` and `calls` go by seat, other numbers by team."""

    seat: int
    phase: str
    turn: int | None
    dealer: int
    hakem: int | None
    bid: int | None
    trump: str | None
    scores: tuple[int, ...]  # before this hand
    tricks: tuple[int, ...]
    points: list[int]  # of the tricks played: the burial counts once the hand is over
    counts: list[int]
    calls: list[str | None]  # the latest bid, pass, keep or discard
    auction: list[Move]
    last_move: Move | None
    trick: list[Move]
    last_trick: list[Move]
    last_taker: int | None
    face_down: int  # cards of the widow or the stock that nobody has taken up
    to_bury: int  # by the seat on turn
    hand: list[str]
    legal: list[str]
    widow: list[str]
    buried: list[str]
    offered: str | None
    last_draw: tuple[str, str] | None  # the card kept and the card thrown away


def card_texts(cards: int) -> list[str]:
    """A set of the engine's cards as text."""
    return [CARD_TEXTS[card] for card in members(cards)]


def _text(action: int) -> str:
    return HIDDEN_TEXT if action == HIDDEN else ACTION_TEXTS[action]


def _taker(trick: list[tuple[int, int]], trump: int) -> int:
    taker, best = trick[0]
    for seat, action in trick[1:]:
        if beats(CARD_NUMBERS[action], CARD_NUMBERS[best], trump):
            taker, best = seat, action
    return taker


def _counts(view: View, history: list[tuple[int, int]]) -> list[int]:
    sizes, hakem = rule_set(view.rules), view.hakem
    if view.rules.game == "hokm" and view.trump is None:
        dealt, extra = 0, FIRST_CARDS
    else:
        dealt, extra = int(sizes["dealt_size"][0]), int(sizes["widow_size"][0])
    laid = Counter(seat for seat, action in history if action == HIDDEN or action in CARD_NUMBERS)
    drawn = Counter(seat for seat, action in history if action in (KEEP, DISCARD))
    return [
        dealt + extra * (seat == hakem) + drawn[seat] - laid[seat]
        for seat in range(view.rules.players)
    ]


def cards_to_bury(view: View) -> int:
    """How many more cards the seat on turn must lay face down."""
    if view.phase != "bury":
        return 0
    two_player = HAKEM_DISCARDS if view.turn == view.hakem else ALL_DISCARDS
    return int((rule_set(view.rules)["widow_size"][0] or two_player) - view._public("burials"))


def _face_down(view: View) -> int:
    if view.rules.players == 2:
        return int(2 * (DRAWS - view._public("draws")))
    return int(rule_set(view.rules)["widow_size"][0]) if view.hakem is None else 0


def _last_draw(view: View, calls: list[str | None]) -> tuple[str, str] | None:
    private = view._known["private"]
    end = int(private["drawn_length"][0]) // 2 * 2
    if not end:
        return None
    first, second = (CARD_TEXTS[card] for card in private["drawn"][0, end - 2 : end])
    return (first, second) if calls[view.seat] == "keep" else (second, first)


def scene_of(view: View) -> Scene:
    players, private = view.rules.players, view._known["private"]
    history = list(zip(view._public("by"), view._public("actions"), strict=True))
    del history[view._public("length") :]
    moves = [(seat, _text(action)) for seat, action in history]
    auction = [move for move in moves if move[1].startswith(("bid", "pass"))]
    latest = dict(auction or [move for move in moves if move[1] in ("keep", "discard")])
    calls = [latest.get(seat) for seat in range(players)]
    played = [move for move in history if move[1] in CARD_NUMBERS]
    gathered = players * view._public("tricks_done")
    last_trick = played[max(gathered - players, 0) : gathered]
    offered = int(private["offered"][0])
    return Scene(
        seat=view.seat,
        phase=view.phase,
        turn=view.turn,
        dealer=view.dealer,
        hakem=view.hakem,
        bid=view.bid,
        trump=view.trump,
        scores=view.scores,
        tricks=view.tricks,
        points=view._public("points")[: view.rules.teams],
        counts=_counts(view, history),
        calls=calls,
        auction=auction,
        last_move=moves[-1] if moves else None,
        trick=[(seat, _text(action)) for seat, action in played[gathered:]],
        last_trick=[(seat, _text(action)) for seat, action in last_trick],
        last_taker=_taker(last_trick, view._public("trump")) if last_trick else None,
        face_down=_face_down(view),
        to_bury=cards_to_bury(view),
        hand=card_texts(private["hand"][0]),
        legal=[ACTION_TEXTS[action] for action in view.legal_actions()],
        widow=card_texts(private["widow"][0]),
        buried=card_texts(private["buried"][0]),
        offered=CARD_TEXTS[offered] if offered >= 0 else None,
        last_draw=_last_draw(view, calls),
    )
