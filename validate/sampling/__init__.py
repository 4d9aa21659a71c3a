"""What the operator sampler and the kernel generator share: seeds, timing and the stored tables."""
