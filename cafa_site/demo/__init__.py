"""A small challenge made of generated data, to look around in."""
