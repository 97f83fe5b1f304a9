"""The light that haze scatters towards the eye, exactly. Start with `rays.py`."""
