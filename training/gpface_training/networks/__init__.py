"""Trains the locator and the encoder. Needs the `networks` extra."""
