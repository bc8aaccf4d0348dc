"""The doors from Python: each takes an array of records and an index, or works on all of it."""

import numpy as np
from numpy.typing import NDArray

from ..encoding.observation import write_mask, write_observation, write_state
from ..jit import kernel
from ..rules.hand import burials_left, is_legal, legal_actions, start_hand
from ..rules.match import next_hand, play, start_match
from ..rules.state import Floats, Integers, Records
from ..search.sampling import cards_in_hand

REFUSED, HAND_ENDED = -2, -1
"""What `try_play` gives in place of the next seat to move."""


@kernel
def reveal_at(states: Records, i: int, seat: int, known: Records) -> None:
    """The one gate for hidden cards: copy to `known[0]` what a seat knows, and nothing else."""
    known[0].public = states[i].public
    known[0].private = states[i].seats[seat]


@kernel
def reveal_seats(states: Records, indices: Integers, seats: Integers, known: Records) -> None:
    for k in range(len(indices)):
        reveal_at(states, indices[k], seats[k], known[k:])


@kernel
def start_match_at(states: Records, i: int, seed: int, dealer: int) -> int:
    """Gives the dealer."""
    start_match(states[i], seed, dealer)
    return states[i].public.dealer  # type: ignore[no-any-return]


@kernel(is_brief=True)
def result_at(states: Records, i: int) -> tuple[int, int, int, int]:
    """Whether the match is over, then each team's score for the last hand."""
    result = states[i].result
    return int(states[i].is_over), int(result[0]), int(result[1]), int(result[2])


@kernel
def next_hand_at(states: Records, i: int) -> None:
    next_hand(states[i])


@kernel
def redeal_at(states: Records, i: int) -> None:
    """Start the hand again from a deck that the caller has put in place."""
    start_hand(states[i], states[i].public.dealer)


@kernel(is_brief=True)
def try_play(states: Records, i: int, action: int) -> int:
    """Make an action if it is legal. Gives the next seat to move, HAND_ENDED or REFUSED."""
    state = states[i]
    public = state.public
    if public.turn < 0 or not is_legal(public, state.seats[public.turn], action):
        return REFUSED
    return HAND_ENDED if play(state, action) else int(public.turn)


@kernel
def legal_at(states: Records, i: int, seat: int) -> tuple[int, int]:
    return legal_actions(states[i].public, states[i].seats[seat])


@kernel(is_brief=True)
def observe_first(states: Records, seat: int, out: Floats, mask: NDArray[np.int8]) -> None:
    public, private = states[0].public, states[0].seats[seat]
    write_observation(public, private, out)
    write_mask(public, private, mask)


@kernel
def write_states(states: Records, out: Floats) -> None:
    for i in range(len(states)):
        write_state(states[i], out[i])


@kernel
def known_legal(known: Records, i: int) -> tuple[int, int]:
    return legal_actions(known[i].public, known[i].private)


@kernel
def known_burials_left(known: Records) -> int:
    return burials_left(known[0].public)


@kernel
def known_cards_in_hand(known: Records, seat: int) -> int:
    return cards_in_hand(known[0].public, seat)


@kernel
def known_masks(known: Records, masks: NDArray[np.int8]) -> None:
    for i in range(len(known)):
        write_mask(known[i].public, known[i].private, masks[i])


@kernel
def known_observations(known: Records, out: Floats) -> None:
    for i in range(len(known)):
        write_observation(known[i].public, known[i].private, out[i])
