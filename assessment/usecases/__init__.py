"""What the site does. Pages, the API, the admin, tasks and commands are thin callers of these."""
