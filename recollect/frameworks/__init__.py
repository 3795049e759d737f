"""Recollect inside agent frameworks. Each module needs its own framework installed."""
