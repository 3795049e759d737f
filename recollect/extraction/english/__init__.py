"""The built-in rules, which read English by its grammar."""
