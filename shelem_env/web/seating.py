"""Who sits at a table. This is saved beside the match's record."""

from typing import Literal

from pydantic import BaseModel, Field

FIELD = "room"
Mode = Literal["solo", "shared", "watch"]


class Seat(BaseModel):
    bot: str  # plays the seat while it is empty or its person is away
    person: str | None = None  # the digest of a browser's key
    name: str = ""


class Seating(BaseModel):
    """With enough of the match's state to list it without replaying it."""

    code: str
    mode: Mode
    owner: str
    game: str
    seats: list[Seat]
    adviser: str
    started: bool
    updated: float = 0
    scores: list[int] = Field(default=[0, 0], min_length=2)
    is_over: bool = False
    winner: int | None = None

    def seat_of(self, person: str) -> int | None:
        return next((i for i, seat in enumerate(self.seats) if seat.person == person), None)

    def admits(self, person: str) -> bool:
        """Whether this person may look at the table."""
        return self.owner == person if self.mode == "watch" else self.seat_of(person) is not None
