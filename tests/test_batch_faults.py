"""Bad inputs, dying workers, signals and a full disk."""

import errno
import os
import signal
from itertools import count
from pathlib import Path

import psutil
import pytest
from batch_support import contents, cross, notes, run, save, start, statuses, table, until

from grouping.batch import Job, Outcome, Settings, find_inputs, machine, pool, run_batch
from grouping.batch.frames import split_frames
from grouping.batch.work import is_disk_full
from grouping.core.errors import InputError
from grouping.io import write_labels, write_png


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_fault_or_a_dead_worker_fails_that_image_alone(tmp_path, jobs):
    texts = {"a.png": "fine", "b.png": "die", "c.png": "raise", "d.png": "fine"}
    process = start(notes(tmp_path / "in", texts), tmp_path / "out", jobs=jobs)
    said, errors = process.communicate()
    assert process.returncode == 1
    assert "2 done, 2 failed" in said
    assert "b.png: its worker died" in errors
    assert len(errors.splitlines()) == 2
    rows = table(tmp_path / "out/summary.csv")
    assert [row["status"] for row in rows] == ["ok", "failed", "failed", "ok"]
    assert "ZeroDivisionError: on purpose" in rows[2]["error"]
    assert sorted(p.name for p in (tmp_path / "out").glob("?")) == ["a", "d"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_same_command_carries_on_after_a_signal(tmp_path, how):
    source = notes(tmp_path / "in", {"a.png": "a", "b.png": "hold", "c.png": "c", ".hold": ""})
    out = tmp_path / "out"
    process = start(source, out, jobs=1)
    worker = psutil.Process(int(until((source / ".hold").read_text)))
    process.stdout.readline()
    with pytest.raises(InputError, match="another vgroup"):
        run([source], out)
    if how == signal.SIGKILL:
        process.kill()
        process.wait()
        (source / ".hold").unlink()
    else:
        os.killpg(process.pid, how)
    errors = process.communicate()[1]
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)

    assert "Traceback" not in errors
    assert [path.name for path in out.glob("?")] == ["a"]
    if how != signal.SIGKILL:
        assert process.returncode == 130
        assert statuses(out) == {"a.png": "ok"}
    tally = run([source], out, jobs=1)
    assert (tally.unchanged, tally.done) == (1, 2)
    run([source], tmp_path / "unbroken", jobs=2)
    assert contents(out) == contents(tmp_path / "unbroken")


def test_a_full_disk_stops_the_run_and_blames_no_image(tmp_path):
    source = notes(tmp_path / "in", {"a.png": "a", "b.png": "fill", "c.png": "c", ".full": ""})
    tally = run([source], tmp_path / "out", jobs=1)
    assert (tally.done, tally.failed, tally.left, tally.stopped) == (1, 0, 2, "the disk is full")
    (source / ".full").unlink()
    assert run([source], tmp_path / "out", jobs=1).done == 2


def test_a_missing_file_fails_among_others(tmp_path):
    tally = run([notes(tmp_path / "in", {"a.png": "a"}), tmp_path / "b.png"], tmp_path / "out")
    assert (tally.done, tally.failed) == (1, 1)
    assert statuses(tmp_path / "out") == {"a.png": "ok", "b.png": "failed"}


def tell_process(task):
    return Outcome({"process": os.getpid()})


@pytest.mark.parametrize(("bytes_per_pixel", "workers"), [(1, 2), (10**6, 1)])
def test_images_wait_for_memory(tmp_path, monkeypatch, bytes_per_pixel, workers):
    monkeypatch.setattr(pool, "usable_cores", lambda: 2)
    monkeypatch.setattr(pool, "free_memory", lambda: 2**30)
    items = find_inputs([save(tmp_path / f"{n}.png") for n in "ab"], tmp_path / "out").items
    job = Job("tell", tell_process, {}, bytes_per_pixel=bytes_per_pixel, split=split_frames)
    run_batch(items, job, Settings(tmp_path / "out"))
    assert len({row["process"] for row in table(tmp_path / "out/summary.csv")}) == workers


@pytest.mark.skipif(not os.path.exists("/proc/self/cgroup"), reason="no control groups here")
def test_a_containers_limits_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    notes(tmp_path, {"cpu.max": "50000 100000\n", "memory.max": "1000\n"})
    assert (machine.usable_cores(), machine.free_memory()) == (1, 1000)
    notes(tmp_path, {"memory.max": "max\n"})
    assert machine.free_memory() > 1000


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no full device here")
@pytest.mark.parametrize("write", [write_labels, write_png])
def test_writers_report_a_full_disk(write):
    with pytest.raises(OSError) as caught:
        write(Path("/dev/full"), cross())
    assert is_disk_full(caught.value)


def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch):
    source = notes(tmp_path / "in", {"a.png": "old"})
    real_open = Path.open

    def open_while_there_is_room(path, mode="r", *args, **how):
        if mode[0] in "wa" and path.name != "lock" and next(writes) >= room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_open(path, mode, *args, **how)

    run([source], tmp_path / "unbroken", {"new": True})
    for room in count():
        out, writes = tmp_path / str(room), count()
        run([source], out)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "open", open_while_there_is_room)
            stopped = run([source], out, {"new": True}).stopped
        assert set(contents(out / "a")) == {"first.csv", "second.txt"}
        run([source], out, {"new": True})
        assert contents(out) == contents(tmp_path / "unbroken")
        if not stopped:
            break
    assert room > 8
