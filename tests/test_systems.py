"""What differs on Windows, with the system mocked."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from shelem_env.cli import play
from shelem_env.evaluation import workers


@pytest.mark.parametrize(("system", "text"), [("win32", '"a b.json"'), ("darwin", "'a b.json'")])
def test_a_path_to_copy_is_quoted_for_the_systems_shell(monkeypatch, system, text):
    monkeypatch.setattr(play, "sys", SimpleNamespace(platform=system))
    assert play.quoted(Path("a b.json")) == text


@pytest.mark.parametrize(("system", "size"), [("win32", 61), ("linux", 128)])
def test_windows_gets_no_more_workers_than_it_takes(monkeypatch, system, size):
    sizes = []
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(workers, "_job", abs, raising=False)
    monkeypatch.setattr(
        workers, "ProcessPoolExecutor", lambda size, *_: sizes.append(size) or ThreadPoolExecutor(1)
    )
    assert list(workers.in_workers(abs, [-1, -2], 128)) == [1, 2]
    assert sizes == [size]


def test_cores_are_counted_where_there_is_no_affinity(monkeypatch):
    monkeypatch.setattr(workers, "os", SimpleNamespace(cpu_count=lambda: 12))
    assert workers.all_cores() == 12
