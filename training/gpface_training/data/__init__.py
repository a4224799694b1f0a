"""Labelled photos: reading their tables, and turning them into features."""
