"""The one description of a view, and drawing it with no window."""
