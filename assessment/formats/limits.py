"""The most that one upload may hold. Each limit lies well above a full CAFA6 submission."""

GB = 10**9

UPLOAD_BYTES = 20 * GB
EXPANDED_BYTES = 40 * GB
PARQUET_BYTES = 4 * GB  # read into memory, since its index is at the end
ROWS = 500_000_000
ARCHIVE_MEMBERS = 1_000
MODELS = 3
LINE_BYTES = 1_000_000
