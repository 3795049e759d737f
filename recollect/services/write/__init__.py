"""The write gate. Every door stores sources through `gate.write_sources`."""
