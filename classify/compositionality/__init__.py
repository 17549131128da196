"""Scoring how literal phrases are, from their features."""
