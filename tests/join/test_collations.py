"""Text keys are equal just where a real MySQL finds them equal."""

import itertools
import random
import subprocess
import sys
import unicodedata
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest

import hudijoin as hj
from hudijoin.gateway import java
from support.database import Database

ILLEGAL_MIX = 1267

# One collation for each table of weights.
UNICODE = [
    "utf8mb4_0900_ai_ci",
    "utf8mb4_0900_as_ci",
    "utf8mb4_0900_as_cs",
    "utf8mb4_general_ci",
    "utf8mb4_unicode_ci",
    "utf8mb4_unicode_520_ci",
]
SINGLE_BYTE = ["ascii_general_ci", "latin1_general_ci", "latin1_general_cs", "latin1_swedish_ci"]

# Pieces that differ by case, accents, padding, expansions, contractions or MySQL's own quirks.
LOOK_ALIKES = [
    ["a", "A", "á", "a\u0301", "Å", "[", "ª"],
    ["", " ", "  ", "\u00a0", "\u3000", "\0", "\t", "\u00ad", "\u0301"],
    ["ss", "ß", "s", "S", "\u017f", "ẞ"],
    ["ae", "æ", "Æ", "ǽ", "ä", "\\"],
    ["й", "и", "и\u0306", "Й", "ї", "\u0456\u0308"],
    ["l·", "ŀ", "l", "Ŀ", "ł"],
    ["e\u0323\u0301", "e\u0301\u0323", "ẹ\u0301", "é"],
    ["เก", "กเ"],
    ["가", "\u1100\u1161", "\ud700", "\u1112\u1170\u11ab", "\ud7a4", "\u1113\u1161"],
    ["₨", "Rs", "R\u1de4", "\ufdfa", unicodedata.normalize("NFKD", "\ufdfa")[:8]],
    ["😀", "😁", "\ufffd", "?", "\U0002f803", "\U00020122"],
    ["か", "カ", "が", "\uff76"],
]

# Answers a line with a line. Py4J would take minutes over a million calls.
PROBE = """
import io.hudijoin.row.collation.Collation;
import java.io.*;
import java.util.*;

class Probe {
  public static void main(String[] arguments) throws IOException {
    var lines = new BufferedReader(new InputStreamReader(System.in));
    var hex = HexFormat.of();
    for (String line; (line = lines.readLine()) != null; ) {
      String[] words = line.split(",", -1);
      var answers = new StringJoiner(",");
      for (int i = 2; i < words.length; i++) {
        answers.add(switch (words[0]) {
          case "matched" -> Collation.named(words[i]).isPresent() ? words[i] : "";
          case "between" -> Collation.between(words[1], words[i]).orElse("");
          default -> hex.formatHex(Collation.named(words[1]).get().weigh(hex.parseHex(words[i])));
        });
      }
      System.out.println(answers);
    }
  }
}
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Puts a question to the built jar about each of many subjects."""
    source = tmp_path_factory.mktemp("probe") / "Probe.java"
    source.write_text(PROBE)
    command = [*java.command(str(source.parent))[:-1], source]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:

        def answers(question, collation, subjects):
            print(",".join([question, collation, *subjects]), file=jvm.stdin, flush=True)
            return jvm.stdout.readline().removesuffix("\n").split(",")

        yield answers


@pytest.fixture(scope="module")
def oracle(server):
    with Database(server, "collations") as db:
        db.run("SET sql_log_bin = 0, group_concat_max_len = 1 << 30")
        yield db


@pytest.fixture(scope="module")
def charsets(oracle):
    """The character set of each collation that the server has."""
    rows = oracle.query(
        "SELECT collation_name AS name, character_set_name AS charset"
        " FROM information_schema.collations ORDER BY 1"
    )
    return {row["name"]: row["charset"] for row in rows}


@pytest.fixture(scope="module")
def matched(ask, charsets):
    return [name for name in ask("matched", "", charsets) if name]


@pytest.fixture(scope="module")
def every_character(oracle):
    """All of the planes that Unicode 9 uses, and both ends of each page of the others."""
    texts = with_respellings(
        each
        for each in range(sys.maxunicode + 1)
        if each >> 16 in (0, 1, 2, 14) or each & 0xFF in (0, 0xFE, 0xFF)
    )
    load(oracle, "every_character", texts)
    return texts


def with_respellings(code_points):
    """Each character, and each as other characters spell it, in hexadecimal UTF-8."""
    characters = [chr(each) for each in code_points if not 0xD800 <= each <= 0xDFFF]
    others = {
        spelling
        for each in characters
        if unicodedata.category(each) not in ("Cn", "Co")
        for spelling in (
            unicodedata.normalize("NFD", each),
            unicodedata.normalize("NFKD", each),
            each.upper(),
        )
        if len(spelling) > 1
    }
    return [text.encode().hex() for text in ["", *characters, *sorted(others)]]


def load(db, table, texts):
    db.run(f"CREATE TABLE {table} (n INT, text VARCHAR(40) COLLATE utf8mb4_0900_bin) ENGINE MyISAM")
    for start in range(0, len(texts), 10_000):
        rows = (f"({n},x'{text}')" for n, text in enumerate(texts[start : start + 10_000], start))
        db.run(f"INSERT INTO {table} VALUES {','.join(rows)}")


def converted(text, collation):
    return f"CONVERT({text} USING {collation.split('_')[0]}) COLLATE {collation}"


def holds(collation):
    """SQL for whether the character set has all the characters of the column `text`."""
    if collation.startswith("utf8mb4"):
        return "TRUE"
    return f"text = CONVERT({converted('text', collation)} USING utf8mb4) COLLATE utf8mb4_0900_bin"


def weights_in_mysql(db, table, collation):
    """In the order of insertion, and with "-" for a text that is outside the character set."""
    weight = f"WEIGHT_STRING({converted('text', collation)})"
    if "0900" not in collation:
        space = f"WEIGHT_STRING({converted('SPACE(1)', collation)})"
        weight = f"TRIM(TRAILING {space} FROM {weight})"
    weight = f"IF({holds(collation)}, HEX({weight}), '-')"
    return db.query(f"SELECT GROUP_CONCAT({weight}) AS list FROM {table}")[0]["list"].split(",")


def assert_same_classes(collation, texts, weights, classes):
    """Two texts must weigh the same just when they are in the same class."""
    class_of = dict(zip(weights, classes, strict=True))
    if len(class_of) == len(set(classes)) and list(map(class_of.get, weights)) == classes:
        return
    for keys, others, fault in ((weights, classes, "merges"), (classes, weights, "splits")):
        groups = defaultdict(dict)
        for text, key, other in zip(texts, keys, others, strict=True):
            groups[key][other] = bytes.fromhex(text).decode()
        wrong = [list(group.values()) for group in groups.values() if len(group) > 1]
        assert not wrong, f"{collation}: hudijoin {fault} {len(wrong)} classes: {wrong[:9]!a}"


@pytest.mark.slow
@pytest.mark.parametrize("collation", UNICODE)
def test_every_character(ask, oracle, every_character, collation):
    with ThreadPoolExecutor() as meanwhile:
        classes = meanwhile.submit(weights_in_mysql, oracle, "every_character", collation)
        weights = ask("weigh", collation, every_character)
    assert_same_classes(collation, every_character, weights, classes.result())


@pytest.mark.slow
def test_every_matched_collation_on_the_commoner_characters(ask, oracle, matched):
    texts = with_respellings(
        itertools.chain(range(0x700), range(0xE00, 0xE80), range(0x2000, 0x2200), [0x4E00, 0x1F600])
    )
    load(oracle, "commoner", texts)
    for collation in sorted(set(matched) - {"binary"}):
        classes = zip(texts, weights_in_mysql(oracle, "commoner", collation), strict=True)
        held = {text: weight for text, weight in classes if weight != "-"}
        assert len(held) > 128, collation
        assert_same_classes(collation, held, ask("weigh", collation, held), list(held.values()))


def test_which_collations_are_matched(charsets, matched):
    unicode = {
        name
        for name, charset in charsets.items()
        if charset.startswith(("utf", "ucs"))
        and name.removeprefix(charset) in ("_general_ci", "_unicode_ci", "_unicode_520_ci")
    }
    ambiguous = {"armscii8", "big5", "cp932", "eucjpms", "sjis", "swe7", "ujis"}
    exact = {name for name in charsets if name.endswith("_bin") and charsets[name] not in ambiguous}
    assert set(matched) == {"binary", *UNICODE, *SINGLE_BYTE, *unicode, *exact}


@pytest.mark.slow
@pytest.mark.parametrize(
    "collation",
    [*UNICODE, *SINGLE_BYTE, "utf8mb3_unicode_ci", "utf16_general_ci", "utf8mb4_bin", "latin1_bin"],
)
def test_random_texts_against_the_equals_sign(ask, oracle, collation):
    seeded = random.Random(collation)
    narrow = not collation.startswith("utf")
    families = [[each for each in family if each < "Ā"] for family in LOOK_ALIKES[:4]]
    texts = set()
    while len(texts) < 3000:
        shape = seeded.choices(families if narrow else LOOK_ALIKES, k=seeded.randint(1, 3))
        for _ in range(30):
            texts.add("".join(map(seeded.choice, [*shape, LOOK_ALIKES[1]])).encode().hex())
    texts = sorted(texts)
    table = f"random_{collation}"
    load(oracle, f"{table}_source", texts)
    oracle.run(
        f"CREATE TABLE {table} (n INT, text VARCHAR(40) COLLATE {collation}, KEY (text))"
        f" SELECT * FROM {table}_source WHERE {holds(collation)}"
    )
    # By the index, since MySQL's hash join misses some pairs that its own = finds equal.
    rows = oracle.query(
        f"SELECT a.n, MIN(b.n) AS first FROM {table} a"
        f" STRAIGHT_JOIN {table} b FORCE INDEX (text) ON a.text = b.text GROUP BY a.n"
    )
    classes = [row["first"] for row in rows]
    assert 20 < len(set(classes)) < len(classes)
    held = [texts[row["n"]] for row in rows]
    assert_same_classes(collation, held, ask("weigh", collation, held), classes)


def test_the_collation_between_two_columns(ask, oracle, charsets):
    names = [
        *(name for name in charsets if name.startswith(("utf", "ucs")) and name.endswith("_bin")),
        *(f"{charset}_general_ci" for charset in ("ucs2", "utf16", "utf16le", "utf32", "utf8mb3")),
        *UNICODE,
        *SINGLE_BYTE,
        *("ascii_bin", "latin1_bin", "cp1251_bin", "gbk_chinese_ci", "gb18030_bin", "binary"),
        *("utf8mb3_unicode_ci", "utf32_unicode_ci", "utf8mb4_ja_0900_as_cs"),
    ]
    columns = ", ".join(f"`{name}` VARCHAR(1) COLLATE `{name}`" for name in names)
    oracle.run(f"CREATE TABLE pairs ({columns}); INSERT INTO pairs VALUES ()")

    def in_mysql(left, right):
        # MySQL tells the collation only of a text, and settles it for CONCAT as it does for =.
        sql = f"SELECT `{left}` = `{right}`, COLLATION(CONCAT(`{left}`, `{right}`)) c FROM pairs"
        try:
            return oracle.query(sql)[0]["c"]
        except pymysql.OperationalError as error:
            if error.args[0] != ILLEGAL_MIX:
                raise
            return ""

    for left in names:
        ours = dict(zip(names, ask("between", left, names), strict=True))
        assert ours == {right: in_mysql(left, right) for right in names}, left


@pytest.mark.slow
def test_joins_direct_and_through_the_mirrors(db, new_job):
    collations = [
        "utf8mb4_0900_ai_ci",
        "utf8mb4_0900_as_ci",
        "utf8mb4_unicode_ci",
        "latin1_swedish_ci",
    ]
    lookups = [(f"t{i}", f"VARCHAR(9) COLLATE {name}") for i, name in enumerate(collations)]
    columns = ", ".join(f"{table} {column}" for table, column in lookups)
    db.run(
        f"CREATE TABLE item (id INT PRIMARY KEY, number INT, {columns});"
        "CREATE TABLE number (k BIGINT PRIMARY KEY, number_v INT);"
        "INSERT INTO number VALUES (-1, 1), (2, 2), (4294967299, 3), (2147483647, 4)"
    )
    for table, column in lookups:
        db.run(f"CREATE TABLE {table} (k {column} PRIMARY KEY, {table}_v INT)")
        db.run(f"INSERT INTO {table} VALUES ('abc', 1)")
    tables = ["number", *(table for table, _ in lookups)]

    def add_items(first_id):
        keys = [(-1, "abc"), (2, "ABC"), (3, "abc "), (2147483647, "ábc"), (None, "abd")]
        for row_id, (number, text) in enumerate(keys, first_id):
            values = [row_id, number, *[text] * len(lookups)]
            db.query(f"INSERT INTO item VALUES ({', '.join(['%s'] * len(values))})", *values)

    job = new_job(commit_every="500ms")
    for table in ["item", *tables]:
        job.write(db[table], table, buckets=1, compaction=False)
    for name, read in (("direct", db.__getitem__), ("mirrored", job.read)):
        wide = read("item")
        for table in tables:
            wide = wide.join(read(table), on={table: "k"}, how="left")
        job.write(wide, name, buckets=1, compaction=False)
    sql = f"SELECT item.*, {', '.join(f'{table}_v' for table in tables)} FROM item " + " ".join(
        f"LEFT JOIN {table} ON item.{table} = {table}.k" for table in tables
    )

    def check(run):
        run.wait_until_caught_up(timeout=120)
        db.assert_equals(sql, job.table_path("direct"))
        db.assert_equals(sql, job.table_path("mirrored"))

    add_items(1)
    with job.submit() as run:
        check(run)
        add_items(11)
        # Under most collations the key stays equal to itself, while the mirror's record key moves.
        for table, _ in lookups:
            db.run(f"UPDATE {table} SET k = 'ABC', {table}_v = 2")
        check(run)


def test_a_collation_that_is_not_matched_is_refused_by_name(db, new_job):
    code = "code VARCHAR(9) COLLATE utf8mb4_tr_0900_ai_ci"
    db.run(f"CREATE TABLE a (id INT PRIMARY KEY, {code}); CREATE TABLE b ({code} PRIMARY KEY)")
    job = new_job()
    job.write(db["a"].join(db["b"], on="code"), "wide")
    with pytest.raises(hj.Error, match="utf8mb4_tr_0900_ai_ci"):
        job.submit()
