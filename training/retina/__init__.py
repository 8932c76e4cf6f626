"""The recipes of the two retinal networks, and the eyes that they learn from."""
