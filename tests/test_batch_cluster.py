"""Against a real Dask scheduler and two workers, all started here on loopback."""

import json
import os
import signal
import socket
import subprocess
from contextlib import suppress

import pytest
from batch_support import contents, launch, notes, run, save, start, statuses, until, vgroup

from grouping.core.errors import InputError

pytest.importorskip("distributed", reason="the cluster extra is not installed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"
    processes = []

    def dask(*words):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
        processes.append(launch("-m", "dask", *words, *LOOPBACK, "--scheduler-file", card, **quiet))

    try:
        with pytest.MonkeyPatch.context() as patch:
            # One death is forgiven, where Dask's default of three would only make this slower.
            patch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "1")
            dask("scheduler", "--port", "0")
        until(lambda: card.exists() and card.read_text().endswith("}"))
        for _ in range(2):
            dask("worker", "--nthreads", "1", "--local-directory", folder)
        yield json.loads(card.read_text())["address"]
    finally:
        for process in processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def test_a_cluster_writes_the_same_bytes_as_this_machine(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "in/a.png")
    assert vgroup("segment", "in", "-o", "far", "--scheduler", cluster).exit_code == 0
    assert vgroup("segment", "in", "-o", "near").exit_code == 0
    assert contents(tmp_path / "far") == contents(tmp_path / "near")


def test_a_worker_killed_midway_loses_nothing(cluster, tmp_path):
    texts = {f"{n:02}.png": "hold" if n == 9 else str(n) for n in range(20)}
    source = notes(tmp_path / "in", texts | {".hold": ""})
    process = start(source, tmp_path / "out", scheduler=cluster)
    os.kill(int(until((source / ".hold").read_text)), signal.SIGKILL)
    assert "20 done." in process.communicate(timeout=90)[0]  # Dask may warn of the loss
    assert process.returncode == 0
    run([source], tmp_path / "near", jobs=1)
    assert contents(tmp_path / "out") == contents(tmp_path / "near")


def test_an_image_that_kills_its_workers_fails_alone(cluster, tmp_path):
    source = notes(tmp_path / "in", {"a.png": "die", "b.png": "b", "c.png": "c"})
    assert run([source], tmp_path / "out", scheduler=cluster).failed == 1
    assert statuses(tmp_path / "out") == {"a.png": "failed", "b.png": "ok", "c.png": "ok"}


def test_a_scheduler_that_does_not_answer_is_a_clear_error(tmp_path):
    import dask

    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            run([save(tmp_path / "a.png")], tmp_path / "out", scheduler=address)


@pytest.mark.parametrize("call", ["submit", "nthreads"])
def test_a_scheduler_that_is_lost_stops_the_run_with_its_cause(
    cluster, tmp_path, monkeypatch, call
):
    import distributed

    def lost(client, *_, **__):
        raise distributed.client.ClosedClientError("closed")

    monkeypatch.setattr(distributed.Client, call, lost)
    tally = run([notes(tmp_path / "in", {"a.png": "a"})], tmp_path / "out", scheduler=cluster)
    assert (tally.left, tally.stopped) == (1, "the connection to the Dask scheduler was lost")
