import csv
import io
import re
import shutil

import pytest
from support import ROOT, assert_refused, cltape, column, program, record, sql
from support.reports import phases_trace

PAGE = (ROOT / "docs" / "sql.md").read_text()
QUERIES = dict(re.findall(r"^### (.*)\n(?:(?!###).*\n)*?```sql\n((?:.*\n)*?)```", PAGE, re.MULTILINE))


@pytest.fixture
def phases(once):
    return phases_trace(once)


@pytest.fixture(params=[1, 2], ids=["one", "several"])
def traces(request, phases, tmp_path):
    return [shutil.copy(phases, tmp_path / f"{n}.cltape") for n in range(request.param)]


def test_formats(phases):
    query = "SELECT 'é' AS text, -12 AS number, 0.5 AS real, NULL AS none, x'00ff' AS blob"
    query += " UNION ALL SELECT '日本語', 3, 1e999, NULL, ''"
    assert cltape("query", phases, query, "--json").json() == [
        {"text": "é", "number": -12, "real": 0.5, "none": None, "blob": "00ff"},
        {"text": "日本語", "number": 3, "real": None, "none": None, "blob": ""},
    ]
    assert cltape("query", phases, query, "--csv").stdout.splitlines() == [
        "text,number,real,none,blob",
        "é,-12,0.5,,00ff",
        '日本語,3,Inf,,""',
    ]
    assert cltape("query", phases, query).stdout.splitlines() == [
        "text    number  real  none  blob",
        "é          -12   0.5        00ff",
        "日本語       3   Inf",
    ]


def test_no_rows_and_many(phases):
    counting = (
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 25000) SELECT i, 1 FROM n"
    )
    assert cltape("query", phases, "SELECT * FROM gaps", "--json").json() == []
    assert [row["i"] for row in cltape("query", phases, counting, "--json").json()] == list(range(1, 25001))
    assert len(cltape("query", phases, counting).stdout.splitlines()) == 25001


def test_csv_cells_cannot_become_formulas(phases):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\n=1", "-inf"]
    harmless = ["-5", "-1.5e-3", 'a "b", c', "a;=1", "two\nlines"]
    values = ", ".join(f"('{text}')" for text in formulas + harmless)
    output = cltape(
        "query", phases, f'SELECT column1 AS "=x", -7 AS n FROM (VALUES {values})', "--csv"
    ).stdout
    rows = [["'" + text, "-7"] for text in formulas] + [[text, "-7"] for text in harmless]
    assert list(csv.reader(io.StringIO(output))) == [["'=x", "n"], *rows]
    assert '"a;=1"' in output


def test_sql_from_standard_input(phases, tmp_path):
    script = tmp_path / "query.sql"
    script.write_bytes("\ufeff-- café\r\nSELECT count(*) AS n\r\nFROM launches;\r\n-- end\r\n".encode())
    with open(script) as text:
        assert cltape("query", phases, "-", "--json", stdin=text).json() == [{"n": 2}]
    script.write_text("SELECT 1", encoding="utf-16")
    with open(script) as text, open("/dev/zero") as endless:
        assert_refused("query", phases, "-", stdin=text, naming="UTF-8")
        assert_refused("query", phases, "-", stdin=endless, naming="limit")


@pytest.mark.parametrize(
    "query, cause",
    [
        ("SELEC 1", "syntax error"),
        ("SELECT 'two\nlines", "unrecognized token"),
        ("SELECT * FROM nowhere", "no such table: nowhere"),
        ("SELECT json('{')", "malformed JSON"),
        ("SELECT 1; SELECT 2", "one statement"),
        (" ", "no statement"),
    ],
)
def test_bad_sql(traces, query, cause):
    assert_refused("query", *traces, query, "--json", naming=cause)


@pytest.mark.parametrize(
    "query",
    [
        "ATTACH 'new.db' AS new",
        "VACUUM INTO 'new.db'",
        "CREATE TEMP TABLE t (a)",
        "DROP VIEW IF EXISTS nothing_at_all",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL",
        "COMMIT",
    ],
)
def test_only_reads(traces, phases, tmp_path, query):
    assert_refused("query", *traces, query, cwd=tmp_path, naming="only reads")
    assert sorted(tmp_path.iterdir()) == traces
    assert traces[0].read_bytes() == phases.read_bytes()


def test_every_view_gains_a_trace_column(phases, trace):
    shutil.copy(phases, trace)
    for view in column(phases, "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB 't_*'"):
        rows = sql(phases, f"SELECT * FROM {view}")
        merged = cltape("query", phases, trace, f"SELECT * FROM {view.upper()}", "--json").json()
        assert merged == [{"trace": str(path), **row} for path in (phases, trace) for row in rows]


def test_the_page_describes_every_view_and_column(phases):
    for view in column(phases, "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB 't_*'"):
        (row,) = re.findall(rf"^\| `{view}` \|.*", PAGE, re.MULTILINE)
        for name in column(phases, "SELECT name FROM pragma_table_info(?)", view):
            assert f"`{name}`" in row, view
    assert len(QUERIES) == PAGE.count("```sql") >= 15


@pytest.mark.parametrize("title", QUERIES)
def test_query_of_the_page(phases, recorded, trace, title):
    query = QUERIES[title]
    if re.search(r"\btrace\b", query):
        assert len(cltape("query", phases, recorded("basic"), query, "--json").json()) >= 2
        return
    if title.startswith("Unfinished"):
        record([program("die"), "inside"], trace, status=139)
    else:
        trace = phases
    expected = sql(trace, query)
    assert expected
    assert cltape("query", trace, query, "--json").json() == [pytest.approx(row) for row in expected]
