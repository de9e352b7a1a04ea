"""Frame to mask: the Gaussian mixture, its kernels, shadows and clean-up."""
