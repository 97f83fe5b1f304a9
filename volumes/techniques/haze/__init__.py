"""The ways in which techniques find the light that haze scatters. `casting.haze` has the geometry."""
