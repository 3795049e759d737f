"""The memories that other tools have stored."""
