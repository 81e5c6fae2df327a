"""A paper's figures and tables, from a benchmark and its methods."""
