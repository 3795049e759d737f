"""The job loop and its jobs: everything that is derived from a source is derived here."""
