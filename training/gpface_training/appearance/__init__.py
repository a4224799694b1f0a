"""Fits and draws appearance models (Costen and Brown, section 2)."""
