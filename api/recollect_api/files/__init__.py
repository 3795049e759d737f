"""From a file's name and bytes to sources. `reading.read` is the way in."""
