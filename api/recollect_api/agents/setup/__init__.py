"""Adding Recollect to an agent's own settings, taking it out again, and checking it."""
