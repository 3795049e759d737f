"""A coding agent's hooks, and in `setup` the settings that make the agent call them.

A prompt waits for `hook` and all that it imports, so those modules import little until they must.
"""
