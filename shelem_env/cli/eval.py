"""`shelem eval`"""

import json
from typing import Annotated

import typer

from . import options
from .first_run import compile_on_two_cores

BOT_HELP = (
    "random, heuristic, neural, search, yardstick, FILE.onnx or package.module:factory; "
    "A+B for a pair."
)


def command(
    game: options.GameName,
    first: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    second: Annotated[str, typer.Argument(metavar="BOT", help="Its opponent.")],
    deals: options.Deals = None,
    matches: options.Matches = None,
    seed: options.Seed = 0,
    rule: options.RuleOptions = None,
    records: options.RecordsFile = None,
    workers: Annotated[int, typer.Option(metavar="N", help="Processes to play on.")] = 1,
    as_json: options.AsJson = False,
) -> None:
    """Score one bot against another on duplicate deals."""
    compile_on_two_cores(f"{first}+{second}")
    from ..evaluation import evaluate
    from ..evaluation.figures import figure, span

    rules = options.parse_rules(game, rule)
    with options.hosting_users_bots():
        result = evaluate(
            rules,
            first,
            second,
            deals=deals,
            matches=matches,
            seed=seed,
            workers=workers,
            records=records,
            progress=True,
        )
    is_matches = result.matches is not None
    unit, count = "matches" if is_matches else "deals", len(result.results)
    if as_json:
        about = {"format": 1, "game": rules.game, "rules": rules.options(), "seed": result.seed}
        figures = {unit: count, "mean": result.mean, "ci95": result.ci95}
        figures |= {"unfinished": result.unfinished} if is_matches else {}
        print(json.dumps({**about, "bots": [first, second], **figures}))
        return
    print(
        f"{first} against {second}: {figure(result.mean, rules.game, is_matches)} "
        f"{'of matches won' if is_matches else 'points a hand'} "
        f"(95% interval {span(result.ci95, rules.game, is_matches)}; "
        f"{count:,} duplicate {unit}, seed {result.seed})"
    )
    if result.unfinished:
        print(f"{result.unfinished:,} games were stopped at 100 hands, and their wins shared.")
