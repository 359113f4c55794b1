"""What the tests share. Every process started here has a time limit and sees one chosen OpenCL bed."""

from .beds import Bed, bed
from .driver import FAULT, assert_caught, assert_match, first_able_bed, over, quick_or_full
from .driver import record_unchanged, round_trip
from .paths import BUILD, CLTAPE, FULL, LIBRARY, ROOT, count, example, program, programs_in
from .process import Result, run, started, wait_until
from .tool import WAYS, assert_refused, cltape, record, recording, replay, warnings
from .traces import assert_sound, column, scalar, sql, wait_until_closed

__all__ = [
    "BUILD",
    "Bed",
    "CLTAPE",
    "FAULT",
    "FULL",
    "LIBRARY",
    "ROOT",
    "Result",
    "WAYS",
    "assert_caught",
    "assert_match",
    "assert_refused",
    "assert_sound",
    "bed",
    "cltape",
    "column",
    "count",
    "example",
    "first_able_bed",
    "over",
    "program",
    "programs_in",
    "quick_or_full",
    "record",
    "record_unchanged",
    "recording",
    "replay",
    "round_trip",
    "run",
    "scalar",
    "sql",
    "started",
    "wait_until",
    "wait_until_closed",
    "warnings",
]
