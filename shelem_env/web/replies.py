"""What a browser is told about a room. Every card that the table's routes send passes here."""

from dataclasses import asdict
from typing import Any

from ..playing.match import Moment
from ..playing.scene import card_texts, scene_of
from ..rules import rule_set
from .room import Room


def _frame(moment: Moment, seat: int) -> dict[str, Any]:
    return {"moves": moment.moves, "number": moment.hand, **vars(scene_of(moment.view(seat)))}


def open_frame(moment: Moment, seat: int) -> dict[str, Any]:
    """A frame with every card face up: for a finished hand, or a table where no person plays."""
    states, players = moment.states, moment.rules.players
    frame = _frame(moment, seat)
    frame["hands"] = [card_texts(hand) for hand in states["seats"]["hand"][0, :players]]
    frame["legal"] = []
    if frame["phase"] == "draw":
        frame["offered"] = scene_of(moment.view(frame["turn"])).offered
    elif frame["hakem"] is None:
        widow = states["deck"][0, players * rule_set(moment.rules)["dealt_size"][0] :]
        frame["widow"] = card_texts(sum(1 << card for card in widow[: frame["face_down"]].tolist()))
    elif moment.rules.game == "shelem":
        hakem = scene_of(moment.view(frame["hakem"]))
        frame["widow"], frame["buried"] = hakem.widow, hakem.buried
    return frame


def room_reply(room: Room, person: str, after: int | None = None) -> dict[str, Any]:
    """The room, with a frame for each position since move `after`, or for the present one."""
    room.flush()
    seating, match = room.seating, room.match
    seat, rules = seating.seat_of(person), match.rules
    reply = {
        "code": seating.code,
        "mode": seating.mode,
        "rules": {"game": rules.game, "players": rules.players, "teams": rules.teams}
        | asdict(rules),
        "house_rules": [
            rule for rule in rules.options().items() if rule[0] not in ("target", "players")
        ],
        "seat": seat,
        "seats": [
            {"name": held.name if held.person else None, "bot": held.bot, "away": i in room.away}
            for i, held in enumerate(seating.seats)
        ],
        "started": seating.started,
        "admitted": seating.admits(person),
        "revision": room.revision,
        "moves": match.moves,
    }
    if not (seating.started and seating.admits(person)):
        return reply
    moments = [room.moments[-1]] if after is None else [m for m in room.moments if m.moves > after]
    return reply | {
        "frames": [open_frame(m, 0) if seat is None else _frame(m, seat) for m in moments],
        "results": [vars(result) for result in match.results],
        "is_over": match.game.is_over,
        "winner": match.game.winner,
        "faults": sorted(room.faults),
    }
