"""The server behind `shelem serve`. It needs the `web` extra, and nothing here is public."""
