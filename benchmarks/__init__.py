"""Each stage beside its fastest peer. Run with `python -m benchmarks`."""
