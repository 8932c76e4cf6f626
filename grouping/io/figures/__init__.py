"""Figures drawn with matplotlib. Import these modules only when a figure is asked for."""
