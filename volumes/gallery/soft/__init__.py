"""Lessons on soft and coloured shadows."""
