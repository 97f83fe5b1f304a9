"""A dark level to walk through, lit as the games of 2004 were."""
