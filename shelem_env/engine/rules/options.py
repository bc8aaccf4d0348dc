"""The one table of rule options. docs/extending.md shows how to add to it.

The engine's record, the row, the observation, the decoder, the commands and the browser's choices
all derive from these fields. Values are listed with the default first, and kernels read the index
of the one in force. Saved models depend on those indices and places, so only ever append.
"""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, NamedTuple, get_args

RULE_BLOCK = 16
"""The width of the rules in a row, and in an observation. Place 0 of each has the target."""
USUAL_TARGETS = {"shelem": 1165, "jokers": 1200, "hokm": 7}


class Place(NamedTuple):
    slot: int  # among the row's rules
    flags: tuple[int, ...]  # in the observation's rules, for each value after the default
    is_variant: bool = False  # it changes the deck or the seats, so each value needs its own model


@dataclass(frozen=True, kw_only=True)
class Options:
    target: int


@dataclass(frozen=True, kw_only=True)
class ShelemOptions(Options):
    trump_by: Annotated[Literal["call", "lead"], Place(2, (1,))] = "call"
    made_scores: Annotated[Literal["taken", "bid"], Place(3, (2,))] = "taken"
    sweep_scores: Annotated[Literal["double_total", "double_bid", "plain"], Place(4, (3, 8))] = (
        "double_total"
    )
    failed_top_bid: Annotated[Literal["double", "bid"], Place(9, (9,))] = "double"
    double_penalty: Annotated[bool, Place(5, (4,))] = False
    all_pass: Annotated[Literal["redeal", "dealer_bids", "three_passes"], Place(6, (5, 10))] = (
        "redeal"
    )
    jokers: Annotated[bool, Place(7, (6,), is_variant=True)] = False


@dataclass(frozen=True, kw_only=True)
class HokmOptions(Options):
    no_trump_calls: Annotated[bool, Place(8, (7,))] = False
    kot_scores: Annotated[Literal["two_three", "two", "one"], Place(10, (11, 12))] = "two_three"
    players: Annotated[Literal[4, 3, 2], Place(1, (), is_variant=True)] = 4


VALUES: dict[str, tuple[Any, ...]] = {}
PLACES: dict[str, Place] = {}
for _field in (*fields(ShelemOptions)[1:], *fields(HokmOptions)[1:]):
    _type, PLACES[_field.name] = get_args(_field.type)
    VALUES[_field.name] = get_args(_type) or (False, True)
