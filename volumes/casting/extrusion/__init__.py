"""From silhouettes to the triangles of shadow volumes: the NumPy definition beside its kernels."""
