"""Corpus readers: one module for each family of formats."""
