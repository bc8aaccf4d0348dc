"""A tournament's standings as one HTML page that needs no other file."""

from functools import partial
from pathlib import PurePath

import jinja2

from ..bots.loading import split_spec
from ..rules import make_rules
from . import figures
from .plots import BLUNDER_TITLES, blunders_plot, ratings_plot
from .standings import Json


def _possible_blunders(standings: Json) -> list[str]:
    """The kinds that can happen under these rules, and at these totals."""
    if standings["game"] == "shelem":
        return list(BLUNDER_TITLES)[0 if "matches" in standings else 1 :]
    return ["trumped_partner", "drew_partners_trumps"] if standings["partnered"] else []


def _shade(table: list[list[Json | None]], even: float, cell: Json) -> str:
    """Blue above even and orange below, deeper with the distance."""
    most = max(abs(other["mean"] - even) for row in table for other in row if other) or 1
    colour = "31 111 178" if cell["mean"] > even else "213 94 0"
    return f"rgb({colour} / {0.5 * abs(cell['mean'] - even) / most:.2f})"


def _short_names(names: list[str]) -> list[str]:
    """Models by their file names alone, if that still tells all the bots apart."""
    short = [
        PurePath(name).name if split_spec(name)[0].lower().endswith(".onnx") else name
        for name in names
    ]
    return short if len(set(short)) == len(short) else names


def report_html(standings: Json) -> str:
    standings = standings | {"bots": _short_names(standings["bots"])}
    game, is_matches = standings["game"], "matches" in standings
    even = 1 / make_rules(game, standings["rules"]).teams if is_matches else 0
    kinds = _possible_blunders(standings)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": partial(figures.figure, game=game, is_matches=is_matches),
        "span": partial(figures.span, game=game, is_matches=is_matches),
        "share": figures.share,
        "duration": figures.duration,
        "printable": figures.printable,
    }
    return environment.get_template("report.html").render(
        standings,
        unit="matches" if is_matches else "deals",
        count=standings["matches" if is_matches else "deals"],
        partner_count=standings["partner_matches" if is_matches else "partner_deals"],
        even=even,
        shade=_shade,
        fits=[[cell["fit"] for cell in row] for row in standings["partnered"]],
        blunders={kind: BLUNDER_TITLES[kind] for kind in kinds},
        ratings_plot=ratings_plot(standings),
        blunders_plot=blunders_plot(standings, kinds) if kinds else None,
    )
