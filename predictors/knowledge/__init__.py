"""Score terms from what was known of a protein at t0, other than its sequence."""
