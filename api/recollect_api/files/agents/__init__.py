"""The session logs of coding agents. Each module has `is_log` and `turns`."""
