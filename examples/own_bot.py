"""A Hokm bot of your own, measured against ours. It needs only `act`, and no torch.

python examples/own_bot.py
PYTHONPATH=examples shelem eval hokm own_bot:HighOrLow heuristic
"""

from collections import Counter

from shelem_env import action_id, action_text, evaluate


class HighOrLow:
    """Name the longest suit. Play the highest card if it may win the trick, else the lowest."""

    def act(self, view):
        legal = view.legal_actions()
        if view.phase == "trump":
            suits = Counter(action_text(card)[1] for card in view.hand)
            return action_id(f"trump:{suits.most_common(1)[0][0]}")
        if view.phase != "play":
            return legal[0]
        if not view.trick:
            return max(legal, key=lambda card: card % 13)

        def strength(card):
            suit, led = action_text(card)[1], action_text(view.trick[0][1])[1]
            return suit == view.trump, suit == led, card % 13

        best = max(strength(card) for _, card in view.trick)
        highest = max(legal, key=strength)
        return highest if strength(highest) > best else min(legal, key=strength)


if __name__ == "__main__":
    for rival in ("random", "heuristic"):
        print(f"against {rival}:", evaluate("hokm", HighOrLow(), rival, deals=1000))
