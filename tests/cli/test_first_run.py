"""The first `shelem eval` on a machine, in which a second process compiles the network."""

import os
import subprocess
import sys

import pytest

from shelem_env.cli.first_run import NETWORK
from support import shelem


def test_the_second_process_runs_cleanly():
    """Its errors are hidden, so if it broke the first run would only get slower."""
    assert subprocess.run([sys.executable, "-c", NETWORK], check=False).returncode == 0


@pytest.mark.slow
def test_the_first_run_scores_as_later_ones_do(tmp_path):
    command = "eval", "hokm", "neural", "heuristic", "--deals=20", "--json"
    first = shelem(*command, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert first.returncode == 0, first.stderr
    assert first.stdout == shelem(*command).stdout
