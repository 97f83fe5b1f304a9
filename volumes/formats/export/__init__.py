"""Writing pictures, movies and drawings."""
