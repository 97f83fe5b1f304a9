"""The edges between lit and unlit faces: the NumPy definition, and the kernels that are held equal to it."""
