"""Beam jobs, and the plain batch functions that they run."""
