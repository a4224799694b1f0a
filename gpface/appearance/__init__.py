"""The appearance model of Costen and Brown, as far as serving needs it."""
