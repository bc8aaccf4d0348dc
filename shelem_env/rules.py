"""The two games and their house rules."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np

from .engine.rules import cards
from .engine.rules.state import HOKM, RULE_SET, SHELEM, Records
from .errors import quote, unknown, whole_number

MAX_TOTAL = 10**9
"""The largest target or starting total, so that either fits the model's 32-bit row."""


class _Usual(int):
    """A target that was not given, and so follows the deck."""


class _Options:
    """What both games' rules have in common."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    game: ClassVar[str]
    target: int

    def __new__(cls, *_: Any, **options: Any) -> Self:
        cls._check_names(options)
        return super().__new__(cls)

    @classmethod
    def _check_names(cls, options: Mapping[str, Any]) -> None:
        known = [field.name for field in fields(cls)]
        for option in options:
            if option not in known:
                raise unknown(f"{cls.game} option", option, known)

    @classmethod
    def choices(cls) -> dict[str, tuple[Any, ...]]:
        """The values of each option but `target`, the default first."""
        return {
            field.name: get_args(field.type) or (False, True)
            for field in fields(cls)
            if field.name != "target"
        }

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", whole_number("target", self.target, 1, MAX_TOTAL))
        for name, values in self.choices().items():
            given = getattr(self, name)
            value = given.item() if isinstance(given, np.generic) else given
            value = value.strip().lower() if isinstance(value, str) else value
            if type(value) is not type(values[0]) or value not in values:
                allowed = " or ".join(map(repr, values))
                raise ValueError(f"{name} must be {allowed}, not {quote(given)}.")
            object.__setattr__(self, name, value)

    def options(self) -> dict[str, Any]:
        """The options that differ from their defaults, as records and views write them."""
        changed = {
            name: getattr(self, name)
            for name, values in self.choices().items()
            if getattr(self, name) != values[0]
        }
        usual = type(self)(**changed).target
        return changed if self.target == usual else {"target": self.target, **changed}


@dataclass(frozen=True, kw_only=True)
class ShelemRules(_Options):
    """Shelem. The target defaults to 1165, or 1200 with jokers; docs/shelem.md has the rest."""

    game: ClassVar[str] = "shelem"
    players: ClassVar[int] = 4
    teams: ClassVar[int] = 2

    target: int = _Usual(1165)
    trump_by: Literal["call", "lead"] = "call"
    made_scores: Literal["taken", "bid"] = "taken"
    sweep_scores: Literal["double_total", "double_bid"] = "double_total"
    double_penalty: bool = False
    all_pass: Literal["redeal", "dealer_bids"] = "redeal"
    jokers: bool = False

    def __post_init__(self) -> None:
        is_usual = isinstance(self.target, _Usual)
        super().__post_init__()
        if is_usual and self.jokers:
            object.__setattr__(self, "target", 1200)

    @property
    def num_actions(self) -> int:
        return cards.NO_TRUMP_ID if self.jokers else cards.JOKER_ID


@dataclass(frozen=True, kw_only=True)
class HokmRules(_Options):
    """Hokm. docs/hokm.md describes the options."""

    game: ClassVar[str] = "hokm"

    target: int = 7
    no_trump_calls: bool = False
    players: Literal[4, 3, 2] = 4

    @property
    def teams(self) -> int:
        return 3 if self.players == 3 else 2

    @property
    def num_actions(self) -> int:
        if self.players == 2:
            return cards.ACTION_COUNT
        return cards.KEEP if self.no_trump_calls else cards.PASS


Rules = ShelemRules | HokmRules
GAMES: dict[str, type[Rules]] = {"shelem": ShelemRules, "hokm": HokmRules}


def make_rules(rules: object, options: Mapping[str, Any] | None = None) -> Rules:
    """Rules from a game's name or a rules object, with options laid over them."""
    if not isinstance(options, Mapping | None):
        raise ValueError(f"rules must map options to values, not {quote(options)}.")
    if isinstance(rules, Rules):
        return make_rules(rules.game, {**rules.options(), **options}) if options else rules
    kind = GAMES.get(str(rules).strip().lower())
    if kind is None:
        raise unknown("game", rules, GAMES)
    kind._check_names(options or {})
    return kind(**options or {})


ENGINE_FLAGS = {
    "trump_by": "trump_by_lead",
    "made_scores": "made_scores_bid",
    "sweep_scores": "sweep_doubles_bid",
    "double_penalty": "double_penalty",
    "all_pass": "dealer_bids",
    "no_trump_calls": "no_trump_calls",
}
"""The options that change neither deck nor seats, so that one model can know both values.

Each names the flag that kernels read, which is set where the option is not at its default.
"""


def house_rule_choices(rules: Rules) -> dict[str, tuple[Any, ...]]:
    return {name: values for name, values in rules.choices().items() if name in ENGINE_FLAGS}


@lru_cache(maxsize=256)
def rule_set(rules: Rules) -> Records:
    """The rules as the record that kernels read, in a shared array of one."""
    values: dict[str, int] = {"players": rules.players, "teams": rules.teams}
    values |= {flag: name in rules.options() for name, flag in ENGINE_FLAGS.items()}
    if isinstance(rules, ShelemRules):
        values |= {
            "game": SHELEM,
            "jokers": rules.jokers,
            "deck": cards.PLAIN_CARDS | (cards.JOKERS if rules.jokers else 0),
            "cards": 54 if rules.jokers else 52,
            "dealt_size": 12,
            "hand_size": 12,
            "widow_size": 6 if rules.jokers else 4,
            "min_bid": 120 if rules.jokers else 100,
            "top_bid": 200 if rules.jokers else 165,
        }
    else:
        values |= {
            "game": HOKM,
            "deck": cards.PLAIN_CARDS - (rules.players == 3),  # without the two of clubs
            "cards": 52,
            "dealt_size": {4: 13, 3: 17, 2: 5}[rules.players],
            "hand_size": 17 if rules.players == 3 else 13,
        }
    record = np.zeros(1, RULE_SET)
    record["target"] = rules.target
    for name, value in values.items():
        record[name] = value
    record.flags.writeable = False
    return record


def check_scores(rules: Rules, scores: Any) -> tuple[int, ...]:
    """Totals by team from which a hand can be played; None stands for nought each."""
    if scores is None:
        return (0,) * rules.teams
    if isinstance(scores, np.ndarray):
        scores = scores.tolist()
    if not isinstance(scores, list | tuple) or len(scores) != rules.teams:
        raise ValueError(f"scores must be {rules.teams} totals, one a team, not {quote(scores)}.")
    least = -MAX_TOTAL if rules.game == "shelem" else 0
    totals = tuple(whole_number("a total in scores", total, least, MAX_TOTAL) for total in scores)
    is_level = rules.game == "shelem" and totals[0] == totals[1]
    if max(totals) >= rules.target and not is_level:
        raise ValueError(
            f"at scores {totals} the match is already over: the target is {rules.target}."
        )
    return totals
