import pytest
import support


@pytest.fixture(scope="session")
def scene(once):
    """scene(kernel, flow, moved=(element, by)) gives a shared recording of scene.c. Do not change it."""

    def get(kernel, flow="reads", *, moved=None, options=(), bed="pocl"):
        build = ["-DAT={} -DBY={}".format(*moved)] if moved else []
        command = [support.BUILD / "tests" / "analysis" / "scene", kernel, flow, *build]
        key = "-".join(["scene", kernel, flow, *map(str, moved or ()), *options, bed]) + ".cltape"
        return once(key, lambda path: support.record(command, path, options=options, bed=bed))

    return get
