"""The public API, with which a game server gets a bot's move."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from ..bots import Bot
from ..formats.notation import ACTION_TEXTS
from ..view import View
from .lineup import Lineup

router = APIRouter(prefix="/api")


class Answer(BaseModel):
    action: str = Field(description="The move as text.", examples=["trump:S"])
    id: int = Field(description="The same move as an action id.", examples=[55])
    bot: str = Field(description="The bot that chose it.", examples=["neural"])
    probabilities: dict[str, float] | None = Field(
        None, description="The probability of each legal move, if that was asked for."
    )


class Failure(BaseModel):
    cause: str = Field(description="A fixed word, for programs.", examples=["invalid"])
    detail: str = Field(description="What is wrong, and what would work.")


def _field(kind: str | list[str], description: str) -> dict[str, Any]:
    return {"type": kind, "description": description}


# `View.from_json` does the checking, with better messages than a schema gives. This documents it.
_VIEW_SCHEMA = {
    "title": "View",
    "type": "object",
    "required": ["format", "game", "seat", "dealer", "cards", "actions"],
    "properties": {
        "format": _field("integer", "1."),
        "game": _field("string", "shelem or hokm.") | {"enum": ["shelem", "hokm"]},
        "rules": _field("object", "The house rules that differ from their defaults."),
        "seat": _field("integer", "The seat to move, counted from 0 in order of play."),
        "dealer": _field("integer", "This hand's dealer."),
        "scores": _field("array", "The totals by team before this hand."),
        "cards": _field(["string", "array"], "The cards dealt to the seat, played or not."),
        "widow": _field(["string", "array", "null"], "For Shelem's hakem, after the auction."),
        "drawn": _field(["string", "array"], "Two-player Hokm: the cards seen in the draw."),
        "actions": _field("array", "The hand's actions so far; ?? is a card buried by another."),
        "by": _field("array", "The seat of each action. It is checked if given."),
    },
}
_EXAMPLE = {
    "format": 1,
    "game": "hokm",
    "seat": 0,
    "dealer": 3,
    "scores": [2, 5],
    "cards": "AS KS 9S 4H 2C",
    "actions": [],
}
_FAILURES = {
    403: "The request came from another site's page, or under an unknown host name.",
    413: "The body is over 64 KB.",
    422: "The view is malformed, impossible or off turn; or no such bot plays these rules.",
    429: "Too many requests are waiting for this bot.",
    500: "The bot raised or played illegally. The server's log has the details.",
}


@router.post(
    "/act",
    summary="Get a move for a view",
    response_model_exclude_none=True,
    responses={code: {"model": Failure, "description": why} for code, why in _FAILURES.items()},
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": _VIEW_SCHEMA, "example": _EXAMPLE}},
        }
    },
)
async def act(
    request: Request,
    bot: Annotated[
        str | None,
        Query(description="A name from /api/bots. By default, the first that knows the rules."),
    ] = None,
    probabilities: Annotated[bool, Query(description="Add each move's probability.")] = False,
) -> Answer:
    """The body is what the seat on turn knows. The server keeps nothing between calls."""
    view = View.from_json(await request.body())
    lineup: Lineup = request.app.state.lobby.lineup
    worker = lineup.choose(bot, view.rules)

    def answer(player: Bot) -> Answer:
        action = player.act(view)
        reply = Answer(action=ACTION_TEXTS[action], id=action, bot=worker.name, probabilities=None)
        if probabilities:
            reply.probabilities = {ACTION_TEXTS[a]: p for a, p in player.policy(view).items()}
        return reply

    return await worker.run_unless_busy(answer)


@router.get("/bots", summary="List the bots")
async def bots(request: Request) -> list[str]:
    """The names of the bots that this server was started with."""
    lineup: Lineup = request.app.state.lobby.lineup
    return lineup.names()
