"""People against bots: what the terminal and the browser table share. Nothing here is public."""
