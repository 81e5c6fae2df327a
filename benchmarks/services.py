"""PostgreSQL, Redis and an S3 server on loopback, for the benchmarks and the tests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psycopg2
import requests

Outcome = TypeVar("Outcome")

_KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test secret"}


def eventually(check: Callable[[], Outcome], seconds: float = 180) -> Outcome:
    deadline = time.monotonic() + seconds
    while not (outcome := check()):
        assert time.monotonic() < deadline, f"{check} did not come true in {seconds} s"
        time.sleep(0.4)
    return outcome


def programs() -> dict[str, str | None]:
    debians = max(map(str, Path("/usr/lib/postgresql").glob("*/bin")), default="")
    path = os.pathsep.join([os.environ["PATH"], debians])
    names = ("initdb", "postgres", "pg_isready", "redis-server", "weed")
    return {name: shutil.which(name, path=path) for name in names}


@dataclass
class Server:
    command: list[Any]
    is_ready: Callable[[], bool]
    stop_signal: signal.Signals
    options: dict[str, Any]

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, **self.options)

    def wait(self) -> None:
        eventually(lambda: self.process.poll() is not None or self.is_ready())
        assert self.process.poll() is None, f"{self.command[0]} did not start"

    def crash(self) -> None:
        """With no chance to tidy up."""
        self.process.send_signal(self.stop_signal)
        self.process.wait()


@dataclass
class Services:
    database: Server
    broker: Server
    storage: Server
    ports: list[int]

    def new_site(self) -> dict[str, str]:
        """The variables for an empty database, and a folder of its own in the bucket."""
        name, (database, broker, storage) = f"site_{uuid.uuid4().hex[:8]}", self.ports[:3]
        url = f"postgres://cafa@127.0.0.1:{database}"
        with closing(psycopg2.connect(f"{url}/postgres")) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return _KEYS | {
            "CAFA_DATABASE_URL": f"{url}/{name}",
            "CAFA_BROKER_URL": f"redis://127.0.0.1:{broker}/0",
            "CAFA_STORAGE_URL": f"s3://cafa/{name}",
            "CAFA_SECRET_KEY": uuid.uuid4().hex * 2,
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{storage}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def running_services() -> Iterator[Services]:
    found, ports = programs(), free_ports(10)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        redis = [
            found["redis-server"],
            "--bind",
            "127.0.0.1",
            "--port",
            str(ports[1]),
            "--save",
            "",
        ]
        services = Services(
            _postgres(found, ports[0], options),
            Server(redis, lambda: listens(ports[1]), signal.SIGKILL, options),
            _seaweed(found["weed"], ports[2:], options),
            ports,
        )
        servers = services.storage, services.database, services.broker
        for server in servers:
            server.start()
            stack.callback(server.crash)
        for server in servers:
            server.wait()
        yield services


def _postgres(found: dict[str, Any], port: int, options: dict[str, Any]) -> Server:
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        shutil.chown(options["cwd"], "postgres")
        options = options | {"user": "postgres"}
    subprocess.run(
        [found["initdb"], "-U", "cafa", "-E", "UTF8", "-N", "data"], check=True, **options
    )
    probe = [found["pg_isready"], "-h", "127.0.0.1", "-p", str(port)]
    return Server(
        [found["postgres"], "-D", "data", "-p", str(port), "-k", options["cwd"]],
        lambda: subprocess.run(probe, **options).returncode == 0,
        signal.SIGQUIT,
        options,
    )


def _seaweed(program: str | None, ports: list[int], options: dict[str, Any]) -> Server:
    parts = ("s3", "master", "volume", "filer")
    names = [f"{part}.port{kind}" for kind in ("", ".grpc") for part in parts]
    command = [program, "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    command += ["-master.telemetry=false", "-master.electionTimeout=100ms", "-s3.port.iceberg=0"]
    command += ["-volume.max=100", "-master.volumeSizeLimitMB=1000"]

    def has_bucket() -> bool:
        """Its filer makes a bucket of any folder there, and needs no signature."""
        with suppress(requests.RequestException):
            url = f"http://127.0.0.1:{ports[3]}/buckets/cafa/ready"
            return requests.put(url, b"ready", timeout=5).ok and listens(ports[0])
        return False

    return Server(command, has_bucket, signal.SIGKILL, options | {"env": os.environ | _KEYS})


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]
