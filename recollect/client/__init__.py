"""The Python client. The command line shares `endpoint` and `steps`, which import little."""
