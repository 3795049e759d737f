"""Claims: what a text says, and which of it is still true."""
