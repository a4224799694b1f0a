"""Finds faces and estimates how each appears, not who someone is or how they identify."""
