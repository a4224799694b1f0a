"""Makes the `accurate` model: the bundled one, with a large public network for doubtful faces."""
