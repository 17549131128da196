"""Kernel recipes, evaluation, models and reports. Never imports Beam."""
