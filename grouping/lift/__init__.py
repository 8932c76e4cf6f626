"""From an image to oriented points, in runs along its lines and edges."""
