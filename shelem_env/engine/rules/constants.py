"""The games, the phases of a hand, and the largest sizes."""

SHELEM, HOKM = 0, 1
BID, BURY, TRUMP, DRAW, PLAY, OVER = range(6)
PHASE_NAMES = ("bid", "bury", "trump", "draw", "play", "over")
NONE = -1
"""No seat, suit, card or action."""
HIDDEN = -2
"""In a history, a card laid face down."""

MAX_PLAYERS, MAX_TEAMS, MAX_ACTIONS, MAX_BURIED, MAX_DRAWN, MAX_CARDS = 4, 3, 80, 6, 22, 54
