"""Pure functions on text: cleaning, splitting, terms, names and secrets."""
