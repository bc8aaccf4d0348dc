"""Players' advice: the rule-based player, and the moves that go against it."""
