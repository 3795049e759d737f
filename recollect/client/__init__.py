"""The Python client. `endpoint` is light to import, and the command line shares it."""
