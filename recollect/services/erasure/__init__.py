"""Erasing, with its receipts, its verification and its replay from the journal."""
