"""The Python clients, and the request layer that they share with the command line and the proof.

`session` is that layer. It is written once, as coroutines, and does its input and output through a
`carrier`. Those two, `endpoint` and `indexing` import neither httpx nor pydantic, because every
command imports them. A hook runs before every prompt, so they import even the slower parts of the
standard library only where those are needed.
"""
