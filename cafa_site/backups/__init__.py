"""A whole site in one zip file, whatever database and storage it came from or goes to.

`backup.json` names the format, `records.sqlite3` holds the records, and each store has a folder.
"""

FORMAT = 1
MANIFEST, RECORDS = "backup.json", "records.sqlite3"
FOLDERS = {"default": "storage", "imports": "import", "workspaces": "baselines"}
