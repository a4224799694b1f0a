"""The Gaussian process classifier: EP, its evidence, and EM-EP."""
