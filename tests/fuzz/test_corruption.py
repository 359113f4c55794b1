"""Damaged and hostile traces: no crash, hang or sanitizer report, and never a false match."""

import functools
import re
import shutil
from random import Random

import pytest
from fuzz.damage import DAMAGES, damage_payload, edit
from support import assert_refused, cltape, column, count, run, scalar
from support.fixtures import FIXTURES, unpack
from support.sanitized import sanitized

LIMITS = {
    "ASAN_OPTIONS": "exitcode=99:detect_leaks=0:hard_rss_limit_mb=1024:max_allocation_size_mb=1024:"
    "allocator_may_return_null=1",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}


@functools.cache
def export_formats():
    return re.findall(r"^  (\w+)  ", cltape("export", "--help").stdout, re.MULTILINE)


def reading_commands(trace, sound, output):
    views = column(sound, "SELECT name FROM sqlite_schema WHERE type = 'view'")
    every_view = " + ".join(f"(SELECT count(*) FROM (SELECT DISTINCT * FROM {view}))" for view in views)
    yield from (["check", trace], ["dump", trace], ["summary", trace, sound], ["copies", trace])
    yield from (
        ["query", trace, f"SELECT {every_view}"],
        ["diff", trace, sound],
        ["diff", sound, trace, "--json"],
    )
    yield ["view", trace, sound, "-o", output / "page.html"]
    call = scalar(sound, "SELECT ifnull((SELECT max(call_id) FROM launches), max(id)) FROM calls")
    for name in export_formats():
        yield ["export", trace, "--format", name, "-o", output / name, *(["--call", call] * (name == "npy"))]


def read_with_every_command(trace, sound, done):
    """Gives the results. Whatever they write must lie in the folder that they were given."""
    before = set(trace.parent.iterdir())
    output = trace.parent / "in" / "out"
    output.mkdir(parents=True)
    results = []
    for words in reading_commands(trace, sound, output):
        result = run([sanitized("cltape"), *words], status=None, timeout=10, env=LIMITS, bed="none")
        assert (
            result.status in (0, 1, 2, 3) and "\x1b" not in result.stdout + result.stderr
        ), f"{done}\n{result}"
        assert result.status != 2 or result.stderr.startswith("cltape: "), f"{done}\n{result}"
        results.append(result)
    shutil.rmtree(output)
    output.parent.rmdir()
    assert set(trace.parent.iterdir()) == before
    return results


@pytest.mark.parametrize("seed", range(count(12, 2000)))
def test_seeded_corruptions(seed, trace):
    random = Random(seed)
    sound = unpack(random.choice(FIXTURES), trace.parent)
    shutil.copy(sound, trace)
    done = f"{sound.name}: {random.choice(DAMAGES)(trace, random)}"
    print(done)
    read_with_every_command(trace, sound, done)


@pytest.mark.parametrize("seed", range(count(10, 200)))
def test_a_damaged_payload_never_matches(seed, trace):
    random = Random(seed)
    sound = unpack(f"v1/{random.choice(['marks', 'maps', 'rectangles', 'image_kernel'])}", trace.parent)
    shutil.copy(sound, trace)
    done = damage_payload(trace, random)
    result = cltape("replay", trace, status=None)
    assert result.status in (1, 2, 3), f"{done}\n{result}"


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
HOSTILE_TABLES = {
    "view": f"DROP TABLE t_call; CREATE VIEW t_call AS SELECT ({ENDLESS}) AS id",
    "virtual": "DROP TABLE t_session; CREATE VIRTUAL TABLE t_session USING fts4(key, value)",
    "computed": "ALTER TABLE t_call DROP start; ALTER TABLE t_call ADD start AS (hex(zeroblob(4e8)))",
    "no_key": "CREATE TABLE x AS SELECT * FROM t_call; DROP TABLE t_call; ALTER TABLE x RENAME TO T_CALL",
}


@pytest.mark.parametrize("name", HOSTILE_TABLES)
def test_something_else_in_a_tables_place(name, trace):
    sound = unpack("v1/marks", trace.parent)
    edit(
        shutil.copy(sound, trace),
        f"PRAGMA legacy_alter_table = ON; DROP VIEW calls; {HOSTILE_TABLES[name]}",
        Random(),
    )
    for result in read_with_every_command(trace, sound, name):
        assert result.status == 2 and "is altered" in result.stderr, str(result)
    assert_refused("replay", trace, naming="is altered")


def test_the_files_own_views_and_triggers_are_never_run(trace):
    sound = unpack("v1/marks", trace.parent)
    script = f"""DROP VIEW launches; CREATE VIEW launches AS {ENDLESS};
        CREATE TRIGGER trap BEFORE INSERT ON t_session BEGIN {ENDLESS}; END;
        CREATE TRIGGER other_trap BEFORE DELETE ON t_session BEGIN {ENDLESS}; END"""
    edit(shutil.copy(sound, trace), script, Random())
    read_with_every_command(trace, sound, script)
    query = "SELECT * FROM launches"
    assert cltape("query", trace, query).stdout == cltape("query", sound, query).stdout
    cltape("replay", trace, "-o", trace.with_name("again.cltape"))


@pytest.mark.parametrize(
    "script", ["CREATE TABLE trap (a, b AS (a + 1))", "CREATE INDEX trap ON t_call (id + 1)"]
)
def test_check_evaluates_no_expression_of_the_file(script, tmp_path):
    trace = unpack("v1/marks", tmp_path)
    edit(trace, script, Random())
    assert_refused("check", trace, naming="computed")


@pytest.mark.parametrize(
    "script, naming",
    [
        ("UPDATE t_kernel SET parameters = 8193", "limit of 8192"),
        ("UPDATE t_argset SET inputs = zeroblob((256 << 20) + 1) WHERE id = 1", "too big"),
    ],
)
def test_past_a_limit(script, naming, tmp_path):
    trace = unpack("v1/marks", tmp_path)
    edit(trace, script, Random())
    for command in ("check", "replay"):
        assert_refused(command, trace, naming=naming)
    trace.unlink()
