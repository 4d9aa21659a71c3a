"""A seeded sampler of PyTorch operators, for the analytic model. See docs/sampling.md."""
