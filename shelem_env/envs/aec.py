"""The turn-by-turn PettingZoo environment. It checks order and legality without wrappers."""

import sys
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any

from pettingzoo import AECEnv

from ..errors import IllegalActionError, quote
from ..game import MAX_INT, Game
from .table import NOT_STARTED, Observation, Table

NO_LIMIT = -1
"""Steps left: counting down from it never reaches 0."""


class CardEnv(Table, AECEnv):  # type: ignore[misc]
    """Shelem or Hokm as a PettingZoo AEC environment, with one move a step.

    Args:
        rules: "shelem", "hokm" or a rules object.
        episode: "hand" or "match".
        reward: "points" pays each hand's margin. "win" pays +1 or -1 at the end of a match. The
            default is "points" for a hand and "win" for a match.
        max_hands: Truncates a match after this many hands. None removes the limit.
        on_illegal: "raise" refuses an illegal action, and "substitute" makes a random legal one.
        render_mode: "ansi", "human" or "rgb_array".
        max_cycles: Truncates an episode after this many moves for each player.
        **options: Rule options.

    Raises:
        ValueError: A keyword or its value is unknown, or means nothing beside the others.
    """

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start an episode.

        Args:
            seed: Plays the cards of `Game(seed=seed)`, and fixes the episodes that follow.
            options: May hold `dealer`, `deals` and `scores`, as `Game` takes them.

        Raises:
            ValueError: An option is misspelt, or its value is wrong.
        """
        game = self._start(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.agent_selection = self.possible_agents[game._turn or 0]
        self._hands_paid, self._has_just_paid = 0, False
        self._steps_left = self.max_cycles * len(self.agents) if self.max_cycles else NO_LIMIT

    def agent_iter(self, max_iter: int = MAX_INT) -> Iterator[str]:
        """Go through the episode's turns, and then give each agent its last, empty one.

        Args:
            max_iter: The most turns to give.

        Yields:
            The agent that steps next.

        Raises:
            RuntimeError: `reset` has not been called.
        """
        if self._game is None:
            raise RuntimeError(NOT_STARTED)
        for _ in repeat(None, sys.maxsize if max_iter >= sys.maxsize else int(max_iter)):
            if not self.agents:
                return
            yield self.agent_selection

    def last(
        self, observe: bool = True
    ) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        """Tell the agent on turn what has happened since its last move.

        Args:
            observe: False saves the work of writing the observation.

        Returns:
            Its observation or None, its reward since it last moved, whether the episode has
            terminated, whether it was truncated, and its info.

        Raises:
            RuntimeError: No episode is going on.
        """
        if not self.agents:
            raise RuntimeError(NOT_STARTED)
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        """Make the move of the agent on turn.

        Args:
            action: An id or its text; None once the episode is over.

        Raises:
            IllegalActionError: The move is illegal, and `on_illegal` is "raise". Nothing changes.
            RuntimeError: No episode is going on.
        """
        game = self._game
        if game is None or not self._steps_left:
            self._retire(action)
            return
        try:
            game.play(action)
        except IllegalActionError as refusal:
            self._substitute(self.agent_selection, refusal)
        if game._hands_done or self.max_cycles or self.render_mode:
            self._settle(game)
        else:  # nothing has been paid yet, and there is nothing to count or show
            self.agent_selection = self.possible_agents[game._turn]  # type: ignore[index]

    def _settle(self, game: Game) -> None:
        """Do all that may follow a move."""
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._steps_left -= 1
        if self._has_just_paid or game._hands_done > self._hands_paid:
            self._pay(game._hands_done)
        turn = game._turn
        if turn is None or not self._steps_left:
            self._finish()
        else:
            self.agent_selection = self.possible_agents[turn]
        if self.render_mode == "human":
            self.render()

    def _pay(self, hands: int) -> None:
        """Pay for a hand that has just ended, or clear what the last step paid."""
        self._has_just_paid, self._hands_paid = hands > self._hands_paid, hands
        if self._has_just_paid:
            self.rewards = self._hand_rewards()
            self._accumulate_rewards()
        else:
            self.rewards = dict.fromkeys(self.agents, 0.0)

    def _finish(self) -> None:
        ended = dict.fromkeys(self.agents, True)
        if self._is_terminated():
            self.terminations = ended
        else:
            self.truncations = ended
        self.agent_selection, self._steps_left = self.agents[0], 0

    def _retire(self, action: Any) -> None:
        """Take the last, empty step of an agent. All of them finish together."""
        if not self.agents:
            raise RuntimeError(NOT_STARTED)
        if action is not None:
            raise ValueError(f"the episode is over, so step takes None, not {quote(action)}.")
        agent = self.agents.pop(0)
        del self.terminations[agent], self.truncations[agent]
        del self._cumulative_rewards[agent], self.infos[agent]
        if self._has_just_paid:
            self.rewards, self._has_just_paid = dict.fromkeys(self.agents, 0.0), False
        else:
            del self.rewards[agent]
        if self.agents:
            self.agent_selection = self.agents[0]
