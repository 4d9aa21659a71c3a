"""Real models with random weights: their steps on a GPU, and the same steps on the virtual one."""
