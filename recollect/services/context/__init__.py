"""Filling a prompt window with pages, and reading on from one."""
