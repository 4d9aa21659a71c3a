"""A seeded generator of CUDA kernels, for the simulator. See docs/sampling.md."""
