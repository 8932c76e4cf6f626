"""Ordered curves: chains, completion, measures and labels."""
