"""Exploratory basis pursuit classification (Costen and Brown, section 3)."""
