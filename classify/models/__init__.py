"""Trained models: fitting, calibrating, saving and predicting."""
