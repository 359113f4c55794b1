"""Running cltape. Keyword arguments not named here go to `process.run`: bed=, env=, cwd=, status=."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .paths import CLTAPE, LIBRARY
from .process import Command, Result, run

# The ways to start a recording, and the variables that name the library in each.
WAYS: dict[str, list[str]] = {
    "record": [],
    "preload": ["LD_PRELOAD"],
    "layer": ["OPENCL_LAYERS"],
    "both": ["LD_PRELOAD", "OPENCL_LAYERS"],
}
STATUS_OF_VERDICT = {"match": 0, "differ": 1, "crashed": 1, "hung": 1, "incomplete": 3}


def cltape(*args: object, **how: Any) -> Result:
    return run([CLTAPE, *args], **how)


def recording(command: Command, trace: Path, way: str = "record", options: Sequence[str] = ()) -> Command:
    """The command line that records `command`. Options are spelled as in CLTAPE: "max_size=1M"."""
    if way == "record":
        flags = [
            f"--{name.replace('_', '-')}{equals}{value}"
            for name, equals, value in (option.partition("=") for option in options)
        ]
        return [CLTAPE, "record", "-o", trace, *flags, "--", *command]
    library = [f"{variable}={LIBRARY}" for variable in WAYS[way]]
    words = [f"CLTAPE={','.join(options)}"] if options else []
    return ["env", *library, f"CLTAPE_OUTPUT={trace}", *words, *command]


def record(
    command: Command, trace: Path, *, way: str = "record", options: Sequence[str] = (), **how: Any
) -> Result:
    return run(recording(command, trace, way, options), **how)


def replay(trace: Path, *args: object, **how: Any) -> dict[str, Any]:
    """The report of `replay --json`, whatever its verdict, once the exit status is seen to agree."""
    result = cltape("replay", trace, "--json", *args, status=None, **how)
    assert result.status in STATUS_OF_VERDICT.values(), str(result)
    report: dict[str, Any] = result.json()
    assert result.status == STATUS_OF_VERDICT[report["verdict"]], str(result)
    return report


def assert_refused(*args: object, naming: object, **how: Any) -> None:
    """cltape exits with status 2 and one line on standard error, which holds `naming`."""
    result = cltape(*args, status=2, **how)
    assert result.stdout == "", str(result)
    assert len(result.stderr.splitlines()) == 1, str(result)
    assert str(naming) in result.stderr, str(result)


def warnings(stderr: str) -> list[str]:
    """The first line of each message that cltape printed."""
    return [line for line in stderr.splitlines() if line.startswith("cltape")]
