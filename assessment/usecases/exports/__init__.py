"""A revealed benchmark as a report for a paper, and as a frozen archive."""
