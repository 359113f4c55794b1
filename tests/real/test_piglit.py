"""piglit's OpenCL tests that pass unrecorded pass recorded, and replay."""

from pathlib import Path

import pytest
from support import record, replay, run

PIGLIT = next(Path("/usr/lib").glob("*/piglit"), Path("/usr/lib/piglit"))
EXECUTE = PIGLIT / "tests" / "cl" / "program" / "execute"
QUICK = """
    cl-api-create-buffer cl-api-create-image cl-api-enqueue-copy-buffer-rect cl-api-enqueue-fill-image
    cl-api-enqueue-map-buffer cl-api-retain_release-event cl-api-set-kernel-arg global-offset.cl
""".split()
# Its kernels' outputs are overwritten or never read. All others match.
INCOMPLETE = ["cl-custom-r600-create-release-buffer-bug"]


def cases():
    for binary in sorted([*PIGLIT.glob("bin/cl-api-*"), *PIGLIT.glob("bin/cl-custom-*")]):
        yield binary.name, [binary]
    for source in sorted([*EXECUTE.rglob("*.cl"), *EXECUTE.rglob("*.program_test")]):
        yield str(source.relative_to(EXECUTE)), [PIGLIT / "bin" / "cl-program-tester", source]


def outcomes(result):
    return [line for line in result.stdout.splitlines() if line.startswith("PIGLIT:")]


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(command, id=name, marks=() if name in QUICK else pytest.mark.full)
        for name, command in cases()
    ]
    or [pytest.param(None, marks=pytest.mark.skip("needs the package piglit"))],
)
def test_piglit(command, trace, request):
    how = {"cwd": trace.parent, "timeout": 600}
    plain = run(command, status=None, **how)
    if plain.status != 0 or '"result": "pass"' not in "".join(outcomes(plain)[-1:]):
        pytest.skip("does not pass unrecorded")
    assert outcomes(record(command, trace, **how)) == outcomes(plain)

    report = replay(trace, **how)
    assert report["verdict"] == ("incomplete" if request.node.callspec.id in INCOMPLETE else "match"), report
