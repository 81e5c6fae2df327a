import tempfile

import psutil
import pytest
from click.testing import CliRunner

from cafa_site.cli import main
from tests import small
from tests.images import containers_of
from tests.live.servers import Site, eventually

LIMITS = ("memory_gb=0.05", "processes=20", "minutes=0.5", "output_gb=0.002")
PREDICT = f"printf '{small.POOR}' > $OUT"


@pytest.fixture
def run(pack, folder, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def run(script, *limits):
        settings = [word for one in (*LIMITS, *limits) for word in ("--set", one)]
        arguments = [folder, "--image", image := pack(script), "--out", tmp_path / "out.tsv.gz"]
        done = CliRunner().invoke(main, ["predict", "container", *map(str, arguments), *settings])
        assert not containers_of(image) and not list(scratch.iterdir())
        return done

    return run


def test_an_image_sees_t0_alone(run):
    done = run(
        f"""
        echo "user $(id -u)"; echo net $(ls /sys/class/net); echo data $(ls /app/data)
        echo truth $(find / -name 'truth*' -o -name 'knowledge*' 2>/dev/null).
        touch /app/data/x /x 2>&1; cat $6; {PREDICT}
        """
    )
    assert done.exit_code == 0, done.output
    lines = done.stderr.splitlines()
    assert "user 0" not in lines and {"net lo", "truth ."} < set(lines)
    assert "data annotations.gaf ontology.obo query.fasta train.fasta" in lines
    assert done.stderr.count("Read-only file system") == 2
    assert {line.split("\t")[1] for line in lines if "\tEXP\t" in line} == {"P1", "P2", "P3", "P4"}


@pytest.mark.parametrize(
    ("script", "limit", "cause"),
    [
        ("x=$(head -c 100000000 /dev/zero | tr '\\0' a)", "threads=1", "0.05 GB of memory"),
        ("for i in $(seq 40); do sleep 2 & done", "threads=1", "20 processes"),
        ("sleep 20", "minutes=0.02", "time limit of 0:00:01"),
        ("head -c 4000000 /dev/zero > $OUT", "threads=1", "0.002 GB of output"),
        ("for i in 1 2 3; do head -c 1000000 /dev/zero > $OUT$i; done", "threads=1", "of output"),
        ("ln -s /etc/passwd $OUT", "threads=1", "wrote no plain file"),
        ("exit 3", "threads=1", "ended with the status 3"),
    ],
    ids=["memory", "processes", "time", "one file", "several files", "a link", "an error"],
)
def test_an_image_past_a_limit_fails_with_the_reason(run, tmp_path, script, limit, cause):
    done = run(script, limit)
    assert done.exit_code == 1 and cause in done.output, done.output
    assert not (tmp_path / "out.tsv.gz").exists()


def test_a_machine_that_cannot_enforce_the_limits_is_refused(monkeypatch):
    from assessment.scoring.errors import InputError
    from predictors.containers.engine import Engine

    host = {"security": {"rootless": True}, "cgroupVersion": "v2", "cgroupControllers": ["pids"]}
    monkeypatch.setattr(Engine, "_facts", {"host": host})
    with pytest.raises(InputError, match="cannot limit a container's memory on"):
        Engine("podman").require_limits()


def test_a_site_runs_approved_images_and_leaves_none_running(pack, folder, tmp_path):
    site = Site(tmp_path / "home", CAFA_REGISTRIES="localhost/tests")
    site.cafa("import", folder, "--slug", "small", "--blind")
    with (
        site.serving("--concurrency", "1"),
        site.running("worker", "--queue", "containers", until="Taking jobs") as worker,
    ):
        api, (team, chief) = f"{site.url}/api/v1/challenges/small", site.sessions(["owl", "admin"])
        team.post(f"{api}/team/", {"name": "Owls"}).raise_for_status()

        def approved(method, image):
            number = team.post(f"{api}/images/", {"method": method, "reference": image}).json()[
                "id"
            ]
            chief.post(f"{api}/images/{number}/", {"state": "approved"}).raise_for_status()
            return f"{api}/images/{number}/"

        def newest():
            return team.get(f"{api}/images/").json()[0]

        approved("in time", pack(f"echo hello; {PREDICT}"))
        eventually(lambda: newest()["run"] in ("done", "failed"))
        assert newest()["submission"], newest()
        assert newest()["log"] == "hello\n"
        chief.post(f"{api}/benchmarks/1/reveal/").raise_for_status()
        approved("late", pack(PREDICT))
        rows = eventually(lambda: "late" in (rows := site.rows("small")) and rows)
        assert (rows["in time"]["unranked"], rows["late"]["unranked"]) == (None, "post_hoc")
        assert rows["in time"]["value"] == pytest.approx(small.POOR_FMAX)

        def retire(url):
            team.post(url, {"state": "retired"})

        def kill_its_process(url):
            family = psutil.Process(worker.process.pid).children(recursive=True)
            next(one for one in family if one.name() == "podman").parent().kill()
            retire(url)  # or it would be tried again

        for stop in (retire, kill_its_process, lambda url: worker.kill()):
            url = approved("endless", image := pack("echo up; sleep 100"))
            eventually(lambda: newest()["log"])
            assert containers_of(image)
            stop(url)
            eventually(lambda image=image: not containers_of(image), 60)
