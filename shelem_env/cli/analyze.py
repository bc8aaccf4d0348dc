"""`shelem analyze`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .advise import Adviser, Worlds, points
from .options import AsJson, Seed, hosting_users_bots

if TYPE_CHECKING:
    from ..evaluation.analysis import Mistake
    from ..game import Game


def command(
    file: Annotated[Path, typer.Argument(metavar="RECORD.json", help="A match, finished or not.")],
    bot: Adviser = "search",
    top: Annotated[int, typer.Option(metavar="N", min=1, help="The most to list.")] = 10,
    seat: Annotated[int | None, typer.Option(metavar="S", help="Judge this seat alone.")] = None,
    hand: Annotated[int | None, typer.Option(metavar="N", help="Judge this hand alone.")] = None,
    worlds: Worlds = 512,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find a record's costliest decisions, judged on what each seat could know."""
    from rich.console import Console
    from rich.progress import track

    from ..bots import load_bot
    from ..errors import whole_number
    from ..evaluation.analysis import SUSPECTS_PER_PLACE, confirm, decisions_of, find_suspects
    from ..formats.documents import MAX_RECORD_BYTES, read_limited
    from ..game import Game

    game = Game.from_json(read_limited(file, MAX_RECORD_BYTES))
    if seat is not None:
        whole_number("--seat", seat, 0, game.rules.players - 1)
    if hand is not None:
        whole_number("--hand", hand, 1, len(game.hand_actions))
    decisions, console = list(decisions_of(game, seat, hand)), Console(stderr=True)
    bar: dict[str, Any] = {
        "console": console,
        "transient": True,
        "disable": not console.is_terminal,
    }
    with hosting_users_bots():
        adviser = load_bot(bot, seed=seed)
        suspects = find_suspects(track(decisions, "Reviewing", **bar), adviser, seed)
        worst = track(suspects[: SUSPECTS_PER_PLACE * top], "Measuring", **bar)
        mistakes = confirm(worst, adviser, worlds, seed)[:top]
    if as_json:
        about = {"format": 1, "bot": bot, "seed": seed, "worlds": worlds}
        match = {"hand_scores": game.hand_scores, "scores": game.scores, "winner": game.winner}
        found = {"judged": len(decisions), "mistakes": list(map(_as_json, mistakes))}
        print(json.dumps(about | match | found))
        return
    print(_score_sheet(game))
    clear = "The costliest:" if mistakes else "None was clearly a mistake."
    print(f"\n{len(decisions)} decisions were judged on what the seat could know. {clear}")
    for place, mistake in enumerate(mistakes, 1):
        print(f"\n{place}. {_as_text(mistake)}")


def _score_sheet(game: "Game") -> str:
    lines, totals = ["Hand  Scores by team     Totals"], game.restarted().scores
    for number, scores in enumerate(game.hand_scores, 1):
        totals = tuple(total + score for total, score in zip(totals, scores, strict=True))
        lines.append(
            f"{number:4}  {' / '.join(map(str, scores)):17}  {' / '.join(map(str, totals))}"
        )
    lines.append("No team has won." if game.winner is None else f"Team {game.winner} won.")
    return "\n".join(lines)


def _as_json(mistake: "Mistake") -> dict[str, Any]:
    from ..formats.notation import action_text

    decision = mistake.decision
    return {
        "hand": decision.hand,
        "action": decision.number,
        "seat": decision.view.seat,
        "played": action_text(decision.played),
        "better": action_text(mistake.better),
        "expected": mistake.expected,
        "cost": mistake.cost,
        "cost_ci95": mistake.cost_ci95,
        "view": json.loads(decision.view.to_json()),
    }


def _as_text(mistake: "Mistake") -> str:
    from ..formats.notation import action_text

    decision, view = mistake.decision, mistake.decision.view
    verb = {"play": "played", "bury": "buried"}.get(view.phase, "chose")
    cost, low, high = (
        points(-x, view.rules.game) for x in (mistake.cost, *mistake.cost_ci95[::-1])
    )
    facts = {
        "Held": " ".join(map(action_text, view.hand)),
        "bid": view.bid,
        "trump": view.trump,
        "on the table": " ".join(action_text(card) for _, card in view.trick),
    }
    return (
        f"Hand {decision.hand}, action {decision.number}: seat {view.seat} {verb} "
        f"{action_text(decision.played)}; better was {action_text(mistake.better)}. "
        f"{cost} points ({low} to {high})\n"
        f"   {'; '.join(f'{name} {fact}' for name, fact in facts.items() if fact)}"
    )
