"""Fixtures for every test. The plain helpers are in the `support` package."""

import fcntl
import os

import pytest

pytest.register_assert_rewrite("support")

import support  # noqa: E402


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and not support.FULL:
        pytest.skip("runs only with CLTAPE_TEST_FULL=1")


@pytest.fixture
def trace(tmp_path):
    """A name for a new trace, in the test's own empty folder."""
    return tmp_path / "t.cltape"


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, make) gives a file that make(path) writes once per run, for all tests and workers."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "once"

    def get(name, make):
        folder = shared / name
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "done").exists():
                (folder / name).unlink(missing_ok=True)
                make(folder / name)
                (folder / "done").touch()
        return folder / name

    return get


@pytest.fixture(scope="session")
def recorded(once):
    """recorded("name", *args) gives the shared trace of a test program on PoCL. Do not change the file."""

    def get(name, *args, options=()):
        key = "-".join([name, *map(str, args), *options]) + ".cltape"
        command = [support.program(name), *args]
        return once(key, lambda path: support.record(command, path, options=options))

    return get
