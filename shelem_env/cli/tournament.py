"""`shelem tournament`"""

import json
import sys
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from . import options


def _unused_report() -> Path:
    paths = (Path("tournament.html" if n == 1 else f"tournament-{n}.html") for n in count(1))
    return next(path for path in paths if not path.exists())


def _print_ratings(standings: dict[str, Any]) -> None:
    from ..evaluation.figures import duration, figure, printable, span

    unit = standings["game"], "matches" in standings
    print(f"{'Rating':>8}  {'95% interval':^18}  {'A move':>9}  Bot")
    for rating, habits in zip(standings["ratings"], standings["statistics"], strict=True):
        print(
            f"{figure(rating['mean'], *unit):>8}  {span(rating['ci95'], *unit):^18}  "
            f"{duration(habits['seconds_a_move']):>9}  {printable(rating['bot'])}"
        )


def command(
    game: options.GameName,
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT...", help="Bots, or folders of .onnx models.")
    ],
    deals: options.Deals = None,
    matches: options.Matches = None,
    seed: options.Seed = 0,
    rule: options.RuleOptions = None,
    records: options.RecordsFile = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="OUT.html", help="[default: tournament.html, or a free name like it]"),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Processes to play on.  [default: all cores]")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Rate bots by playing all pairs on the same deals, and write a report."""
    from ..evaluation.figures import printable
    from ..evaluation.tournament import tournament
    from ..evaluation.workers import all_cores

    rules, report = options.parse_rules(game, rule), report or _unused_report()
    with options.hosting_users_bots():
        standings = tournament(
            rules,
            bots,
            deals=deals,
            matches=matches,
            seed=seed,
            workers=all_cores() if workers is None else workers,
            records=records,
            report=report,
            progress=True,
        )
    if as_json:
        print(json.dumps(standings))
    else:
        _print_ratings(standings)
    print(f"Wrote {report}", file=sys.stderr)
    for failure in standings["failures"]:
        fault = printable(f"bot {failure['bot']} is left out: it {failure['fault']}")
        print(f"Error: {fault}\nThe view: {json.dumps(failure['view'])}", file=sys.stderr)
    if standings["failures"]:
        raise typer.Exit(1)
