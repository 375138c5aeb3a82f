"""Random tables with awkward values, and random ALTER TABLE statements for them."""

from dataclasses import dataclass

CHARACTER_SETS = [
    *("ASCII", "UNICODE", "BINARY", "BYTE", "ASCII BINARY", "BINARY UNICODE", "CHARSET latin1"),
    *("CHARACTER SET utf8", "CHAR SET utf8mb4", "CHARSET utf8mb4 BINARY", "CHARSET binary"),
    *("CHARSET ascii", "CHARSET gbk", "COLLATE utf8mb4_bin", "CHARSET latin1 COLLATE latin1_bin"),
]


@dataclass(frozen=True)
class Family:
    """Types that hold values of one sort, roughly from the narrow to the wide."""

    types: str
    values: str
    suffixes: tuple[str, ...] = ("",)


SIGNS = ("", "", "", "SIGNED", "UNSIGNED", "ZEROFILL")
TEXTS = ("",) * 20 + tuple(CHARACTER_SETS)
FAMILIES = [
    Family(
        "BOOL|TINYINT|INT1|SMALLINT|INT2(3)|MEDIUMINT|MIDDLEINT|INT3|INT|INTEGER(5)|INT4|BIGINT|INT8",
        "0|-1|127|-99999999999999999999|99999999999999999999",
        SIGNS,
    ),
    Family(
        "DEC(4,1)|NUMERIC(9,2)|DECIMAL(9,2)|DECIMAL|FIXED(10)|DECIMAL(12,4)|DECIMAL(50,3)|DEC(50,5)",
        "0|-1.55555|0.00001|1e60|-1e60",
        SIGNS,
    ),
    Family(
        "FLOAT(7,2)|FLOAT|FLOAT4|FLOAT(20)|REAL|DOUBLE(9,3)|FLOAT(30)|FLOAT8|"
        "DOUBLE PRECISION|DOUBLE",
        "0|0.1|-1.23456789012345|1e300|1e-40",
        SIGNS,
    ),
    Family("BIT|BIT(1)|BIT(7)|BIT(8)|BIT(9)|BIT(64)", "0|1|100|255|18446744073709551615"),
    Family(
        "CHAR|CHAR(4)|CHARACTER(9)|NCHAR(9)|VARCHAR(9)|CHAR VARYING(30)|NATIONAL VARCHAR(30)|"
        "NVARCHAR(70)|VARCHARACTER(70)|TINYTEXT|TEXT(60)|VARCHAR(300)|TEXT(300)|TEXT|"
        "VARCHAR(70000)|MEDIUMTEXT|LONG|LONG VARCHAR|LONGTEXT",
        "''|'a  '|'café'|'Ж😀'|REPEAT('é', 400)",
        TEXTS,
    ),
    Family(
        "BINARY|BINARY(4)|VARBINARY(4)|VARBINARY(30)|TINYBLOB|BLOB(200)|VARBINARY(300)|BLOB|"
        "LONG VARBINARY|LONGBLOB",
        "''|x'00'|x'ff2000'|'a '|REPEAT('x', 400)",
    ),
    Family(
        "ENUM('a')|ENUM('a','b')|ENUM('b','a ')|ENUM('a','b','é')|ENUM('A','a','b')|ENUM('2','1')|"
        "ENUM('1','2','a','b')|ENUM('é','Ж','b','a','')|ENUM('a','b','😀')|ENUM('a','b','😀','it''s')",
        "0|1|2|3|4",
        TEXTS,
    ),
    Family(
        "SET('a')|SET('a','b')|SET('b','a')|SET('a','x','b')|SET('A','a','b')|SET('a','b','é','x')",
        "0|1|2|3|7",
        TEXTS,
    ),
    Family(
        "DATE|DATETIME|DATETIME(3)|DATETIME(6)|TIMESTAMP|TIMESTAMP(0)|TIMESTAMP(3)|TIMESTAMP(6)",
        "0|'2026-03-01 23:59:59.999999'|'1970-01-01 00:00:01'|'2026-10-25 01:10:00.5'|'9999-12-31'",
    ),
    Family(
        "TIME|TIME(0)|TIME(2)|TIME(6)", "0|'-00:30:00.5'|'838:59:59'|'1:2:3.999999'|'-838:59:59'"
    ),
    Family("YEAR|YEAR(4)|SQL_TSI_YEAR", "0|1901|2155|70|2000"),
    Family("JSON|JSON|LONGTEXT", """'null'|'1.0'|'"é"'|'{"b":1,"a":[ ]}'|'[]'"""),
    Family("POINT|GEOMETRY", "POINT(0, 0)|POINT(1, 2)|POINT(-1, 0.5)|POINT(9, 9)|POINT(3, 3)"),
]
ATTRIBUTES = [
    *("NULL", "NULL", "NOT NULL", "NOT NULL", "DEFAULT NULL", "DEFAULT 0", "DEFAULT -1.5e-1"),
    *("DEFAULT _utf8mb4'a'", "DEFAULT b'1'", "DEFAULT (1 + 1)", "COMMENT 'NOT NULL, AS (x) FIRST'"),
    *("UNIQUE", "UNIQUE KEY", "AUTO_INCREMENT UNIQUE", "SERIAL DEFAULT VALUE", "STORAGE DISK"),
    *("/*!80023 INVISIBLE */", "/*!99999 NOT NULL */", "COLUMN_FORMAT FIXED", "CHECK (TRUE)"),
    *("DEFAULT CURRENT_TIMESTAMP ON UPDATE NOW()", "REFERENCES parent (id) ON DELETE CASCADE"),
]
EXPRESSIONS = ["CONCAT({}, '')", "HEX({})", "{} + 0", "LENGTH({})", "{} IS NULL"]
PARTITIONINGS = [
    "PARTITION BY LIST (id) (PARTITION a VALUES IN (0, 1, 2), PARTITION b VALUES IN (3, 4, 5))",
    "PARTITION BY LIST COLUMNS (id)"
    " (PARTITION a VALUES IN (1, 2, 3), PARTITION b VALUES IN (0, 4, 5))",
    "PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (3), PARTITION b VALUES LESS THAN (9))",
    "PARTITION BY RANGE COLUMNS (id)"
    " (PARTITION a VALUES LESS THAN (3), PARTITION b VALUES LESS THAN (MAXVALUE))",
    "PARTITION BY HASH (id) (PARTITION a, PARTITION b)",
]
ON_PARTITIONS = [
    *(f"{verb} PARTITION a" for verb in ("DROP", "TRUNCATE", "REBUILD", "OPTIMIZE", "ANALYZE")),
    *("COALESCE PARTITION 1", "REMOVE PARTITIONING", "ADD PARTITION (PARTITION c VALUES IN (7))"),
    "ADD PARTITION (PARTITION c VALUES LESS THAN (20))",
    *(
        f"REORGANIZE PARTITION {old} INTO (PARTITION a VALUES {new})"
        for old in ("a", "a, b")
        for new in (
            "IN (1)",
            "IN (2, 1, 0, 8)",
            "IN (0, 1, 2, 3, 4, 5)",
            "LESS THAN (2)",
            "LESS THAN (9)",
        )
    ),
    "REORGANIZE PARTITION b INTO (PARTITION b VALUES LESS THAN (4))",
    "REORGANIZE PARTITION b INTO"
    " (PARTITION b VALUES LESS THAN (4), PARTITION c VALUES LESS THAN (MAXVALUE))",
]
OPTIONS = [
    *(
        "ENGINE = InnoDB",
        "ENGINE MyISAM",
        "FORCE",
        "ALGORITHM = COPY",
        "LOCK SHARED",
        "DISABLE KEYS",
    ),
    *("COMMENT 'DROP id' ROW_FORMAT = DYNAMIC", "AUTO_INCREMENT = 99", "STATS_PERSISTENT DEFAULT"),
    *("DEFAULT CHARSET latin1", "CHARACTER SET = utf8mb4", "DEFAULT COLLATE utf8mb4_bin"),
    *("CONVERT TO CHARSET utf8mb4", "CONVERT TO CHARACTER SET latin1", "CONVERT TO CHARSET binary"),
    *("CONVERT TO CHAR SET utf8mb4 COLLATE utf8mb4_bin", "CONVERT TO CHARACTER SET DEFAULT"),
]
ON_KEYS = [
    *(
        "DROP PRIMARY KEY",
        "DROP PRIMARY KEY, ADD PRIMARY KEY (id)",
        "ADD PRIMARY KEY (ID), DROP KEY `PRIMARY`",
    ),
    *(
        "DROP PRIMARY KEY, ADD CONSTRAINT PRIMARY KEY USING BTREE (id, {0})",
        "MODIFY id INT AUTO_INCREMENT",
    ),
    *(
        "DROP PRIMARY KEY, MODIFY id INT KEY",
        "MODIFY id INT",
        "MODIFY id BIGINT",
        "ORDER BY {0}, id",
    ),
    *(
        "ADD UNIQUE ({0})",
        "ADD UNIQUE KEY one ({0}, id DESC) COMMENT 'x'",
        "ADD INDEX two ({0}(1))",
    ),
    *("ADD CONSTRAINT one UNIQUE (code)", "DROP INDEX one", "DROP CONSTRAINT one", "DROP KEY code"),
    *("DROP KEY code, ADD UNIQUE INDEX code (code)", "RENAME INDEX one TO two", "DROP INDEX two"),
    *("ADD INDEX ((id + 1))", "ADD CONSTRAINT CHECK (id < 99)", "ALTER INDEX one INVISIBLE"),
    *("ALTER {0} SET DEFAULT 1", "ALTER COLUMN {0} DROP DEFAULT", "CHANGE ref other INT"),
    "ADD FOREIGN KEY (ref) REFERENCES parent (id) ON UPDATE CASCADE ON DELETE SET NULL",
    "ADD FOREIGN KEY by_ref (ref) REFERENCES parent (id) ON DELETE NO ACTION",
    "ADD CONSTRAINT up FOREIGN KEY (ref) REFERENCES t (id) ON DELETE CASCADE",
    *("DROP FOREIGN KEY t_ibfk_1", "DROP CONSTRAINT t_ibfk_2", "DROP FOREIGN KEY up"),
]
SQL_MODES = [
    *("", "", "STRICT_TRANS_TABLES", "STRICT_TRANS_TABLES", "STRICT_ALL_TABLES", "TRADITIONAL"),
    *("ANSI", "PAD_CHAR_TO_FULL_LENGTH", "REAL_AS_FLOAT,STRICT_ALL_TABLES", "NO_BACKSLASH_ESCAPES"),
    *("NO_ZERO_DATE,NO_ZERO_IN_DATE", "NO_AUTO_VALUE_ON_ZERO"),
]
ROWS = 6

# A time zone of an hour's summer time, which ends at 01:00 UTC on 25 October 2026.
SUMMER = """
INSERT IGNORE mysql.time_zone VALUES (9999, 'N');
INSERT IGNORE mysql.time_zone_name VALUES ('Summer', 9999);
INSERT IGNORE mysql.time_zone_transition_type VALUES (9999, 0, 0, 0, 'W'), (9999, 1, 3600, 1, 'S');
INSERT IGNORE mysql.time_zone_transition VALUES (9999, 1774746000, 1), (9999, 1792890000, 0)
"""


class Table:
    """The table t. Row 5 holds NULLs, and a look-up may rest on `code`."""

    def __init__(self, random):
        self._random = random
        self._added = 0
        self._columns = {}
        for number in range(4):
            family = random.choice(FAMILIES + FAMILIES[4:9:2])
            self._columns[f"c{number}"] = (
                family,
                self._type(family, 0),
                random.choice(family.suffixes),
            )
        self.used = ["id", *random.sample(sorted(self._columns), random.randint(1, 3))]
        self.unique = []
        self._partitioning = random.choice(PARTITIONINGS) if random.random() < 0.2 else ""
        self._definitions = ["id INT PRIMARY KEY", "ref INT", "code INT"]
        for name, (family, place, suffix) in self._columns.items():
            nulls = random.choice(["", "", "NULL", "NOT NULL"])
            self._definitions.append(f"{name} {family.types.split('|')[place]} {suffix} {nulls}")
        if not self._partitioning and random.random() < 0.3:
            self._definitions.append(random.choice(["UNIQUE (code)", "UNIQUE KEY one (code)"]))
            self._definitions.append("FOREIGN KEY (ref) REFERENCES parent (id) ON DELETE CASCADE")
            self.used.append("code")
            self.unique = ["code"]
        if random.random() < 0.25:
            self._definitions.append(f"made {self._generated()}")
            self.used.append("made")

    def create(self):
        options = self._random.choice(["", "", "", "CHARSET latin1", "COLLATE = utf8mb4_bin"])
        return f"CREATE TABLE t ({', '.join(self._definitions)}) {options} {self._partitioning}"

    def fill(self):
        columns = [[*family.values.split("|"), "NULL"] for family, _, _ in self._columns.values()]
        rows = ", ".join(
            f"({row}, {row}, {', '.join(values[row] for values in columns)})" for row in range(ROWS)
        )
        return f"INSERT IGNORE t (id, code, {', '.join(self._columns)}) VALUES {rows}"

    def settings(self, version):
        choose = self._random.choice
        settings = [
            f"sql_mode = '{choose(SQL_MODES + (['MAXDB'] if version == '5.7' else []))}'",
            f"time_zone = '{choose(['+00:00', '+05:30', 'Summer'])}'",
            f"explicit_defaults_for_timestamp = {choose([0, 1])}",
            f"foreign_key_checks = {choose([0, 1, 1])}",
        ]
        if version != "5.7":
            collation = choose(["0900_ai_ci"] * 5 + ["general_ci"])
            settings.append(f"default_collation_for_utf8mb4 = utf8mb4_{collation}")
        return "SET " + ", ".join(settings)

    def alter(self):
        random = self._random
        if self._partitioning and random.random() < 0.6:
            return f"ALTER TABLE t {random.choice(ON_PARTITIONS)}"
        clauses = ", ".join(self._clause() for _ in range(random.choice([1, 1, 1, 2, 2, 3])))
        partitioning = random.choice(PARTITIONINGS) if random.random() < 0.03 else ""
        return f"ALTER TABLE t {clauses} {partitioning}"

    def _clause(self):
        random = self._random
        name = random.choice(sorted(self._columns))
        place = random.choice(["", "", "", "FIRST", f"AFTER {random.choice(['id', 'code', 'c0'])}"])
        self._added += 1
        new = f"n{self._added}"
        return random.choices(
            [
                f"MODIFY {name} {self._definition(name)} {place}",
                f"change `{name}` {random.choice([name, name, new])} {self._definition(name)}",
                f"ADD {new} {self._definition()} {place}",
                f"ADD COLUMN ({new} {self._definition()}, {new}b {self._generated()})",
                f"DROP {name}{random.choice(['', f', ADD {name} {self._definition(name)}'])}",
                f"RENAME COLUMN {name} TO {new}",
                f"MODIFY {random.choice([name, 'made'])} {self._generated()}",
                random.choice(OPTIONS),
                random.choice(ON_KEYS).format(name),
            ],
            [40, 8, 8, 2, 4, 2, 2, 10, 24],
        )[0]

    def _type(self, family, least):
        return self._random.randrange(least, len(family.types.split("|")))

    def _definition(self, name=None):
        """Mostly near to what the column has, since those changes are the hard ones to judge."""
        random = self._random
        family, place, suffix = self._columns.get(name, (None, 0, ""))
        if family is None or random.random() < 0.1:
            family, place, suffix = random.choice(FAMILIES), 0, ""
        place = random.choice(
            [place, self._type(family, place), self._type(family, place), self._type(family, 0)]
        )
        suffix = suffix if random.random() < 0.8 else random.choice(family.suffixes)
        attributes = " ".join(random.sample(ATTRIBUTES, random.choice([0, 0, 0, 1, 1, 2])))
        return f"{family.types.split('|')[place]} {suffix} {attributes}"

    def _generated(self):
        expression = self._random.choice(EXPRESSIONS).format(
            self._random.choice(sorted(self._columns))
        )
        return (
            f"VARCHAR(40) AS (LEFT({expression}, 40)) {self._random.choice(['STORED', 'VIRTUAL'])}"
        )
