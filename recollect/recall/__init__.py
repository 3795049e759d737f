"""Recall: four routes, fused into cited context within a budget."""
