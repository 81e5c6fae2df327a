"""S3-style storage. Each machine keeps copies of the files that it works on."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from botocore.config import Config
from botocore.exceptions import ClientError
from django.conf import settings
from storages.backends.s3 import S3Storage

from assessment.atomic import replacing
from assessment.storage import Item, Listed, Outcome, Store
from assessment.storage.disk_space import copy_made_once

_AT_ONCE, _SENT_AT_ONCE = 16, 2
_IF_NEEDED = "when_required"


class BucketStore(S3Storage, Store):  # type: ignore[misc]
    """boto3 finds the address and the keys in its own variables, such as AWS_ENDPOINT_URL."""

    is_remote = True

    def __init__(self, files_change: bool = False, **options: Any) -> None:
        patience = Config(
            connect_timeout=5,
            read_timeout=60,
            retries={"mode": "standard", "total_max_attempts": 3},
            max_pool_connections=100,
            # boto3's default checksums are an extension of Amazon's, which other servers refuse.
            request_checksum_calculation=os.getenv("AWS_REQUEST_CHECKSUM_CALCULATION", _IF_NEEDED),
            response_checksum_validation=os.getenv("AWS_RESPONSE_CHECKSUM_VALIDATION", _IF_NEEDED),
        )
        # Without a type, a name that ends in .gz would be marked for unpacking in transit.
        plain_bytes = {"ContentType": "application/octet-stream"}
        super().__init__(client_config=patience, object_parameters=plain_bytes, **options)
        self._files_change = files_change

    @cached_property
    def connection(self) -> Any:
        """One for all threads: its client is safe to share, and takes 0.1 s to make."""
        resource = super().connection
        # A server that is sent everything at once keeps the small reads of pages waiting.
        turns, client = threading.Semaphore(_SENT_AT_ONCE), resource.meta.client

        def in_turn(send: Callable[..., Any], **request: Any) -> Any:
            with turns:
                return send(**request)

        for name in ("put_object", "upload_part"):
            setattr(client, name, partial(in_turn, getattr(client, name)))
        return resource

    def local_path(self, name: str) -> Path:
        version = self._ask("head_object", name)["ETag"] if self._files_change else ""
        key = f"{self.bucket_name}/{self._normalize_name(name)} {version}"
        own_name = PurePosixPath(name).name  # messages about a file give it
        return copy_made_once(key, own_name, partial(self._fetch, name))

    @contextmanager
    def temporary_copy(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            self._fetch(name, path := Path(scratch, "copy"))
            yield path

    def download(self, name: str, path: Path) -> None:
        with replacing(path, durable=True, drafts_in=settings.FILE_UPLOAD_TEMP_DIR) as draft:
            self._fetch(name, draft)

    def _fetch(self, name: str, path: Path) -> None:
        with _found(name):
            self.bucket.download_file(self._normalize_name(name), str(path))

    def stream(self, name: str) -> IO[bytes]:
        return cast(IO[bytes], _Body(self._ask("get_object", name)["Body"]))

    def read_range(self, name: str, start: int, size: int) -> bytes:
        answer = self._ask("get_object", name, Range=f"bytes={start}-{start + size - 1}")
        return bytes(answer["Body"].read())

    def walk(self, folder: str = "") -> Iterator[tuple[str, Listed]]:
        """Folder by folder, since SeaweedFS 4.18 leaves files out of a long flat list."""
        pages = self.connection.meta.client.get_paginator("list_objects_v2")
        top = f"{self.location}/"
        waiting = [f"{top}{folder}".rstrip("/") + "/"]
        while waiting:
            for page in pages.paginate(
                Bucket=self.bucket_name, Prefix=waiting.pop(), Delimiter="/"
            ):
                waiting += [below["Prefix"] for below in page.get("CommonPrefixes", ())]
                for one in page.get("Contents", ()):
                    if not one["Key"].endswith("/"):
                        listed = Listed(one["Size"], one["LastModified"].timestamp())
                        yield one["Key"].removeprefix(top), listed

    def each(self, ask: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(ask, items))

    def _ask(self, verb: str, name: str, **options: str) -> Any:
        with _found(name):
            request = getattr(self.connection.meta.client, verb)
            return request(Bucket=self.bucket_name, Key=self._normalize_name(name), **options)


class _Body:
    """In a `with`, boto3's own would hand over its raw stream, which checks no length."""

    def __init__(self, body: Any) -> None:
        self.read, self.close = body.read, body.close

    def __enter__(self) -> "_Body":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


@contextmanager
def _found(name: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if error.response["Error"]["Code"] in ("404", "NoSuchKey"):
            raise FileNotFoundError(2, "No such file in the bucket", name) from None
        raise
