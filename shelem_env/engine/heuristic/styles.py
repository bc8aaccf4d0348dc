"""The weights of the heuristic's card play, tuned by self-play."""

from typing import NamedTuple


class Style(NamedTuple):
    """In tricks. A negative weight turns its comment round."""

    decay: float  # a card's chance of a trick shrinks by this for each unseen card above it
    unguarded: float  # and by this if it would fall under them
    long_card: float  # the worth of a card that outlasts the others' in its suit
    ruffed: float  # how fast a side suit's later rounds lose their worth while trumps are out
    any_trump: float  # the worth of the least trump
    point: float  # one of Shelem's card points
    kept_points: float  # the share of a loser's points that come home if it is kept
    thrift_leading: float  # what later tricks count for, against this one
    thrift_second: float
    thrift_following: float
    thrift_deciding: float  # a factor on those, when this trick can end a hand of Hokm
    shorten: float  # for emptying a side suit while holding trumps
    low_card: float  # for keeping the higher of two cards
    draw_trumps: float  # for a trump lead by the hakem
    help_draw: float  # by the hakem's partner
    defend_draw: float  # by a defender
    trump_surplus: float  # for a trump lead, by each trump held beyond the opponents'
    cash: float  # for leading a side suit's best card
    sequence: float  # for leading a card whose neighbour is in hand
    underlead: float  # against leading low from under a suit's best card
    exposed: float  # against leading a suit's second or third card
    short_lead: float  # for leading from a short side suit while holding trumps
    partners_suit: float  # for leading a side suit that partner has led
    long_lead: float  # for leading a side suit, by its length
    force: float  # for a defender who leads a suit that the hakem must trump


_WEIGHTS = {
    "decay": (0.6, 0.67, 0.61),
    "unguarded": (0.43, 0.67, 0.21),
    "long_card": (0.43, 0.11, 0.66),
    "ruffed": (0.04, 0.14, 0.26),
    "any_trump": (0.01, 0.1, 0.06),
    "point": (0.0, 0.108, 0.0),
    "kept_points": (0.0, 0.44, 0.0),
    "thrift_leading": (0.0, 0.01, 0.11),
    "thrift_second": (0.51, 1.02, 0.84),
    "thrift_following": (0.4, 0.7, 0.39),
    "thrift_deciding": (0.5, 1.0, 0.31),
    "shorten": (0.33, 0.17, 0.29),
    "low_card": (0.018, 0.01, 0.017),
    "draw_trumps": (0.41, 1.76, 0.09),
    "help_draw": (0.29, 0.13, 0.0),
    "defend_draw": (-0.15, -0.49, -0.38),
    "trump_surplus": (0.37, 0.13, 0.37),
    "cash": (0.1, 0.58, 0.35),
    "sequence": (0.25, 0.26, 0.28),
    "underlead": (0.45, 0.25, -0.13),
    "exposed": (0.15, 0.2, 0.16),
    "short_lead": (0.48, -0.11, 0.56),
    "partners_suit": (0.15, -0.02, 0.0),
    "long_lead": (0.01, 0.04, -0.02),
    "force": (-0.42, 0.77, 0.0),
}
HOKM_STYLE, SHELEM_STYLE, SOLO_STYLE = (
    Style(**{name: row[column] for name, row in _WEIGHTS.items()}) for column in range(3)
)
"""The columns above. The last is for Hokm with two or three players."""
