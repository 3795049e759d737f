"""The command line. Client commands import little, so that they start quickly."""
