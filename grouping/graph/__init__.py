"""Fragments, the links between their ends, and the competition among those links."""
