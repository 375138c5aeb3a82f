"""The verb show, `read_table`, and the loading of job files."""

import json
from datetime import datetime

import pyarrow
import pytest

import hudijoin as hj
from hudijoin.cli.main import main
from hudijoin.cli.show import _changes
from support.database import Database

JOB = """\
import hudijoin as hj
print("loading")
job = hj.Job("job", warehouse={lake!r})
job.write(hj.MySQL("mysql://nobody@127.0.0.1:1/shop", hj.env("UNSET"))["notes"], "notes")
with job.submit():
    raise SystemExit("The job file went on after its submit")
"""


@pytest.fixture(scope="module")
def job_file(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("show")
    with Database(server, "shown") as db:
        db.run(
            "CREATE TABLE notes (id INT PRIMARY KEY, body TEXT, price DECIMAL(9,8), seen DATETIME);"
            "INSERT INTO notes VALUES (10, '=1+1', -1, NULL), (-2, NULL, 0, '2026-01-02 03:04:05'),"
            " (3, CONCAT('[red]a,\"b', CHAR(27 USING utf8mb4), '\\n名'), NULL, NULL)"
        )
        db.run("CREATE TABLE files (id INT PRIMARY KEY, n INT, body MEDIUMBLOB, note TEXT)")
        db.fill("files", 500, "n, n % 10, IF(n = 1, REPEAT('a', 400000), NULL), REPEAT('b', n)")
        job = hj.Job("job", warehouse=folder / "lake")
        job.write(db["notes"], "notes")
        job.write(db["files"], "files")
        lists = db["notes"].group_by("seen").agg(ids="array_agg(id)", prices="array_agg(price)")
        job.write(lists, "lists")
        with job.submit() as run:
            run.wait_until_caught_up(timeout=60)
            db.run("DELETE FROM files WHERE id = 2; UPDATE files SET n = -1 WHERE id = 3")
            run.wait_until_caught_up(timeout=60)
    file = folder / "job.py"
    file.write_text(JOB.format(lake=str(folder / "lake")))
    return file


@pytest.fixture
def show(job_file, capsys):
    def run(*flags, file=job_file, table="notes", status=0):
        assert main(["show", str(file), table, *flags]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.mark.slow
def test_json_is_exact_and_in_key_order(show):
    assert [json.loads(line) for line in show("--format", "json").splitlines()] == [
        {"id": -2, "body": None, "price": "0.00000000", "seen": "2026-01-02 03:04:05"},
        {"id": 3, "body": '[red]a,"b\x1b\n名', "price": None, "seen": None},
        {"id": 10, "body": "=1+1", "price": "-1.00000000", "seen": None},
    ]


@pytest.mark.slow
def test_csv_keeps_text_from_becoming_a_formula(show):
    assert show("--format", "csv", "--where", "body = '=1+1' OR seen < '2026-01-02 03:05'") == (
        "id,body,price,seen\r\n-2,,0.00000000,2026-01-02 03:04:05\r\n10,'=1+1,-1.00000000,\r\n"
    )


@pytest.mark.slow
def test_a_table_spells_out_control_characters(show):
    printed = show("--limit", "2")
    assert r'[red]a,"b\x1b\n名' in printed
    assert "=1+1" not in printed


@pytest.mark.slow
def test_only_a_table_cuts_long_values(show):
    printed = show("--where", "id IN (1, 300)", table="files")
    assert "0x616161" in printed
    assert "... (400,000 bytes)" in printed
    assert "bbb... (300 characters)" in printed
    assert len(printed) < 2000
    whole = json.loads(show("--limit", "1", "--format", "json", table="files"))
    assert whole["body"] == "0x" + "61" * 400_000


@pytest.mark.slow
def test_the_first_rows_by_key_of_some_columns(show, job_file, capsys):
    flags = ["--columns", "n", "--where", "length(note) > 1", "--limit", "3"]
    assert show(*flags, "--format", "csv", table="files").split() == ["n", "-1", "4", "5"]
    assert main(["show", str(job_file), "files", *flags]) == 0
    assert "3 of 498 rows" in capsys.readouterr().err
    assert "no column 'nope'" in show("--columns", "id,nope", status=1)


@pytest.mark.slow
def test_arrays_and_a_key_that_is_null(show, job_file):
    assert '[3, 10] │ [null, "-1.00000000"]' in show(table="lists")
    assert show("--columns", "ids,seen", "--format", "csv", table="lists").splitlines()[1:] == [
        "[-2],2026-01-02 03:04:05",
        '"[3, 10]",',
    ]
    path = job_file.parent / "lake/default/lists"
    for as_of in (None, datetime.now()):
        rows = hj.read_table(path, ["seen", "ids", "prices"], "list_contains(ids, 10)", as_of)
        assert rows.to_pylist() == [{"seen": None, "ids": [3, 10], "prices": [None, -1]}]


@pytest.mark.slow
def test_read_table_with_each_argument(job_file):
    path = job_file.parent / "lake/default/files"

    def read(*columns, **more):
        rows = hj.read_table(path, list(columns), "id < 4", **more).sort_by("id")
        return [tuple(row.values()) for row in rows.to_pylist()]

    assert read("n", "id") == read("n", "id", as_of=datetime.now()) == [(1, 1), (-1, 3)]
    (_, loaded), (_, changed) = read("id", "_hoodie_commit_time", meta=True)
    assert read("id", "n", as_of=loaded) == [(1, 1), (2, 2), (3, 3)]
    assert read("id", "_hoodie_commit_time", as_of=changed, meta=True)[1] == (3, changed)

    whole = hj.read_table(path)
    assert whole.column_names == ["id", "n", "body", "note"]
    assert hj.read_table(path, where="false") == whole.slice(0, 0)
    assert hj.read_table(path, as_of=changed).sort_by("id") == whole.sort_by("id")
    for faulty, words in [
        ({"as_of": "2001-01-01 00:00Z"}, "as of 20010101000000000: it keeps no commit"),
        ({"as_of": "yesterday"}, "is not a time"),
        ({"columns": "_hoodie_commit_time"}, "has no column"),
    ]:
        with pytest.raises(hj.Error, match=words):
            hj.read_table(path, **faulty)


@pytest.mark.slow
def test_a_bad_condition_and_a_missing_table(show):
    assert "condition on id, body, price, seen" in show("--where", "nope > 1", status=1)
    assert "There is no Hudi table at" in show(table="nope", status=1)


@pytest.mark.slow
def test_a_job_file_saved_on_windows(show, job_file, tmp_path):
    saved = tmp_path / "My Job.PY"
    saved.write_bytes(b"\xef\xbb\xbf" + job_file.read_bytes().replace(b"\n", b"\r\n"))
    assert show(file=saved) == show()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"import hudijoin", "makes 0 jobs"),
        (b"import hudijoin as hj\nhj.Job('a'); hj.Job('b')", "makes 2 jobs"),
        (b"\npassword = 'hunter2' +", "line 2: invalid syntax"),
        (b"\n\nconnect('hunter2')", "line 3: NameError"),
        (b"import hudijoin as hj\nhj.Job('a', commit_every=5)", "line 2: commit_every=5 is not"),
        ("import hudijoin".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_faulty_job_file(capsys, tmp_path, text, words):
    file = tmp_path / "job.py"
    file.write_bytes(text)
    assert main(["show", str(file), "notes"]) == 1
    message = capsys.readouterr().err
    assert words in message
    assert "hunter2" not in message


def test_changes_are_told_apart_under_a_key_that_is_null():
    before = pyarrow.table({"k": [None, 1, 2], "ids": [[1], [2], [3]]})
    after = pyarrow.table({"k": [None, 2, 3], "ids": [[1, 4], [3], [5]]})
    assert [tuple(row.values()) for row in _changes(before, after, ["k"]).to_pylist()] == [
        ("delete", 1, [2]),
        ("insert", 3, [5]),
        ("update", None, [1, 4]),
    ]
