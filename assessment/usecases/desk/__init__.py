"""What an organiser needs to know of a challenge: where it stands, and who takes part."""
