"""Demonstrations: draw a display, group its pixels, and write a figure fit for a lecture."""
