"""The pages: thin callers of the use cases."""
