"""Tagging and parsing with spaCy's models."""
