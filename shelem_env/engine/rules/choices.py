"""Which cards amount to the same move, and where good sense leaves no choice."""

from ..bits import count
from ..jit import kernel
from .cards import (
    ACES,
    BLACK_JOKER,
    FIVES,
    JOKERS,
    KINGS,
    ONE_SUIT,
    QUEENS,
    RANK_ORDER,
    TENS,
    card_points,
)
from .constants import BURY, HOKM, MAX_TEAMS, SHELEM
from .hand import as_actions, legal_calls, legal_cards
from .hokm import WINNING_TRICKS
from .seats import team_of, unseen_cards
from .state import Private, Public

WORTHLESS = ((1 << BLACK_JOKER) - 1) & ~(FIVES | TENS | QUEENS >> 1 | QUEENS | KINGS | ACES)
"""Below the jack, and without points."""


@kernel
def walk_groups(public: Public, private: Private, cards: int, member: int) -> tuple[int, int]:
    """Split `cards` into groups; give each group's weakest, and the whole group of `member`.

    Two cards of a suit are equivalent when they are worth the same points and no card that is
    unseen, on the table or worth something else in this hand ranks between them.
    """
    live = unseen_cards(public, private) | public.table | private.hand
    weakest, found = cards & JOKERS, 1 << member if member >= BLACK_JOKER else 0
    for suit in range(4):
        if not (cards >> (13 * suit)) & 0x1FFF:
            continue
        group = worth = 0
        for place in range(13):
            bit = 1 << (13 * suit + int(RANK_ORDER[public.trump, place]))
            if cards & bit:
                points = card_points(bit) if public.rules.game == SHELEM else 0
                if not group or points != worth:
                    weakest |= bit
                    group, worth = 0, points
                group |= bit
                if (group >> member) & 1:
                    found = group
            elif live & bit:
                group = 0
    return weakest, found


@kernel
def equivalent_cards(public: Public, private: Private, card: int) -> int:
    """The cards in hand that are the same move as `card`, itself included."""
    return walk_groups(public, private, private.hand, card)[1]


@kernel
def distinct_actions(public: Public, private: Private) -> tuple[int, int]:
    """The legal actions of the seat to move, with each group of cards cut to its weakest."""
    cards = legal_cards(public, private)
    if count(cards) > 1:
        cards = walk_groups(public, private, cards, BLACK_JOKER)[0]
    return as_actions(cards, legal_calls(public))


@kernel
def must_take(public: Public) -> bool:
    """Whether the seat on turn ends a Hokm trick that wins the hand for it, or else for a rival.

    With three players only seven tricks running are sure to win.
    """
    rules = public.rules
    if rules.game != HOKM or count(public.table) != rules.players - 1:
        return False
    if rules.teams == MAX_TEAMS and public.tricks_done >= WINNING_TRICKS:
        return False
    mine, theirs, last = (
        team_of(rules, public.turn),
        team_of(rules, public.taker),
        WINNING_TRICKS - 1,
    )
    return bool(mine != theirs and (public.tricks[mine] == last or public.tricks[theirs] == last))


@kernel
def must_keep(public: Public, private: Private) -> int:
    """The likely trumps, while Shelem's hakem has a worthless side card to bury in their place.

    Trump is not named yet: they are the jokers, and any one longest suit before the burial.
    """
    if public.phase != BURY or public.rules.game != SHELEM:
        return 0
    longest = most = 0
    for suit in range(4):
        cards = ONE_SUIT << 13 * suit
        length = count((private.hand | private.buried) & cards)
        if length >= most:
            longest, most = cards if length > most else 0, length
    return private.hand & (longest | JOKERS) if private.hand & WORTHLESS & ~longest else 0
