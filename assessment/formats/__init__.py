"""Files to arrays. Nothing here imports Django."""
