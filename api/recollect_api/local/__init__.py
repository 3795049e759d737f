"""The home folder, and the servers that Recollect runs in it."""
