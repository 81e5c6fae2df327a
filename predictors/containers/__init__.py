"""Run a method that is packed as a container image, through the interface that LAFA set."""
