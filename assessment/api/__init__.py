"""The REST API: thin callers of the use cases."""
