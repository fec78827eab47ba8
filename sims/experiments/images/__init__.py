"""Barboni's MNIST and CIFAR-10 experiments. `settings`, `presets` and `results` need no torch."""
