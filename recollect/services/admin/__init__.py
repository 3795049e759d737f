"""Managing Brains, keys, sessions and embedders, and reporting on a process's health."""
