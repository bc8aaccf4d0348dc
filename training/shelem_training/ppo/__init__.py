"""Self-play by PPO. `trainer` has the loop."""
