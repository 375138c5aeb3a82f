"""The seeded shop: its rows, its changes, and the batch joins that every run must end with."""

import re
import time
from functools import cached_property

import duckdb
import pyarrow.parquet

LOOKED_UP = ("product", "customer", "store")
CHILDREN = ("item", "payment")

# As MySQL and Flink SQL both spell them.
_ORDERS = (
    "id BIGINT, product_id INT, customer_id INT, store_id INT, num INT, price DECIMAL(10, 2),"
    " status VARCHAR(10), note VARCHAR(40), created TIMESTAMP(6)"
)

_CHILD = "id BIGINT, order_id BIGINT, amount DECIMAL(10, 2)"

# What the wide table takes from each child table.
_AGGREGATES = {
    "count": ("count(*)", "BIGINT"),
    "total": ("sum(amount)", "DECIMAL(38, 2)"),
    "most": ("max(amount)", "DECIMAL(10, 2)"),
}

_ORDERS_FOR_EACH = {"product": 10, "customer": 5, "store": 1000}
_FOR_EACH_ORDER = {"item": 2, "payment": 1}

# `draw` is uniform in [0, 1), and `skewed` gives the first 1% of a range 22% of its draws.
_MACROS = """
CREATE MACRO draw(n, what) AS
  hash(({seed}::BIGINT << 56) + n * 16 + what) % 1000000007 / 1000000007;
CREATE MACRO skewed(n, what, size) AS floor(size * draw(n, what) ** 3)::BIGINT;
CREATE MACRO stamp(id, version) AS (id::BIGINT << 26) + version;
CREATE MACRO order_row(id, version, moves) AS {{
  id: id,
  product_id: 1 + skewed(stamp(id, moves[1]), 1, {product}),
  customer_id: 1 + skewed(stamp(id, moves[2]), 2, {customer}),
  store_id: 1 + skewed(stamp(id, moves[3]), 3, {store}),
  num: 1 + skewed(stamp(id, version), 4, 20),
  price: (skewed(stamp(id, version), 5, 100000) / 100)::DECIMAL(10, 2),
  status: ['new', 'paid', 'sent'][1 + version % 3],
  note: md5(stamp(id, version)::VARCHAR),
  created: TIMESTAMP '2026-01-01' + to_seconds(id)
}};
CREATE MACRO looked_up_row(id, version, tbl) AS {{
  id: id, name: left(md5(tbl || stamp(id, version)), 20), kind: tbl || '-' || id % 97
}};
CREATE MACRO child_row(id, version, moves, what) AS {{
  id: id,
  order_id: 1 + floor({orders} * draw(stamp(id, list_max(moves)), what))::BIGINT,
  amount: (skewed(stamp(id, version), what + 1, 100000) / 100)::DECIMAL(10, 2)
}};
"""

# Updates favour new orders.
_OF_ORDERS = """
WITH kinds AS (
  SELECT n, CASE WHEN u < .25 THEN 'insert' WHEN u < .80 THEN 'update' WHEN u < .90 THEN 'move'
                 WHEN u < .95 THEN 'delete' ELSE 'looked-up' END AS kind,
         floor(draw(n, 7) * ({product} + {customer} + {store}))::BIGINT AS pick
  FROM (SELECT range AS n, draw(range, 6) AS u FROM range(1, 2 * {orders}))
), counted AS (
  SELECT *, {orders} + sum((kind = 'insert')::INT) OVER (ORDER BY n ROWS UNBOUNDED PRECEDING)
    ::BIGINT AS newest FROM kinds
), aimed AS (
  SELECT n, kind,
    CASE WHEN kind <> 'looked-up' THEN 'orders' WHEN pick < {product} THEN 'product'
         WHEN pick < {product} + {customer} THEN 'customer' ELSE 'store' END AS tbl,
    CASE WHEN kind = 'insert' THEN newest
         WHEN kind = 'delete' THEN 1 + floor(draw(n, 8) * newest)::BIGINT
         WHEN tbl = 'orders' THEN newest - skewed(n, 8, newest)
         WHEN tbl = 'product' THEN 1 + pick
         WHEN tbl = 'customer' THEN 1 + pick - {product}
         ELSE 1 + pick - {product} - {customer} END AS id
  FROM counted
)
"""

_OF_CHILD = """
WITH kinds AS (
  SELECT n, CASE WHEN u < .35 THEN 'insert' WHEN u < .80 THEN 'update' WHEN u < .85 THEN 'move'
                 ELSE 'delete' END AS kind
  FROM (SELECT range AS n, draw(range, {what}) AS u FROM range(1, 2 * {orders}))
), counted AS (
  SELECT *, {size} + sum((kind = 'insert')::INT) OVER (ORDER BY n ROWS UNBOUNDED PRECEDING)
    ::BIGINT AS newest FROM kinds
), aimed AS (
  SELECT n, kind, '{table}' AS tbl,
    if(kind = 'insert', newest, 1 + floor(draw(n, {what} + 1) * newest)::BIGINT) AS id
  FROM counted
)
"""

# Follows either of the above. A change of a row that is gone by then is dropped.
_KEPT = """
, kept AS (
  SELECT * FROM aimed
  QUALIFY n <= coalesce(min(if(kind = 'delete', n, NULL)) OVER (PARTITION BY tbl, id), n)
  ORDER BY n LIMIT {orders}
), moved AS (
  SELECT *, [{moves}] AS moves FROM kept WINDOW life AS (PARTITION BY tbl, id ORDER BY n)
)
SELECT *, coalesce(lag(n) OVER life, 0) AS old,
       coalesce(lag(moves) OVER life, [0, 0, 0]) AS old_moves,
       lead(n) OVER life IS NULL AS last
FROM moved WINDOW life AS (PARTITION BY tbl, id ORDER BY n)
"""
_MOVE = "max(if(kind = 'move' AND n % 3 = {}, n, 0)) OVER life"


def columns(table):
    if table in CHILDREN:
        return _CHILD
    return _ORDERS if table == "orders" else f"id INT, {_taken(table)}"


def names(table):
    return _names(columns(table))


def _names(declared):
    return re.findall(r"(\w+) [A-Z]", declared)


def wide_columns(tables):
    return ", ".join([_ORDERS, *map(_taken, tables)])


def _taken(table):
    if table in CHILDREN:
        return ", ".join(f"{table}_{name} {kind}" for name, (_, kind) in _AGGREGATES.items())
    return f"{table}_name VARCHAR(40), {table}_kind VARCHAR(20)"


def _aggregates(table):
    return {f"{table}_{name}": call for name, (call, _) in _AGGREGATES.items()}


def join(tables, source="{}".format):
    """The query for every engine. `source` names the table to read for each of the shop's."""

    def partner(table):
        if table not in CHILDREN:
            return f"{source(table)} AS {table[0]} ON o.{table}_id = {table[0]}.id"
        calls = ", ".join(f"{call} AS {name}" for name, call in _aggregates(table).items())
        groups = f"SELECT order_id, {calls} FROM {source(table)} GROUP BY order_id"
        return f"({groups}) AS {table}s ON o.id = {table}s.order_id"

    taken = "".join(f", {name}" for table in tables for name in _names(_taken(table)))
    joins = "".join(f" LEFT JOIN {partner(table)}" for table in tables)
    return f"SELECT o.*{taken} FROM {source('orders')} AS o{joins}"


def joined(read, tables):
    """The same for hudijoin."""
    wide = read("orders")
    for table in tables:
        if table in CHILDREN:
            groups = read(table).group_by("order_id").agg(**_aggregates(table))
            wide = wide.join(groups, on={"id": "order_id"}, how="left")
        else:
            wide = wide.join(read(table), on={f"{table}_id": "id"}, how="left")
    return wide


def _row(table, version="0", moves="[0, 0, 0]"):
    if table == "orders":
        return f"order_row(id, {version}, {moves})"
    if table in CHILDREN:
        return f"child_row(id, {version}, {moves}, {_first_draw(table)})"
    return f"looked_up_row(id, {version}, '{table}')"


def _first_draw(child):
    """Each child table has two kinds of draw of its own, after the eight of the other tables."""
    return 9 + 2 * CHILDREN.index(child)


def _fields(table):
    fields = ("id", "name", "kind") if table in LOOKED_UP else names(table)
    return ", ".join(f"r.{field}" for field in fields)


class Load:
    """That many orders, and then as many changes. The schemas are `loaded` and `ended`.

    Each of the `children` has as many changes again.
    """

    def __init__(self, orders, folder, children=(), seed=14):
        self.orders = orders
        self.folder = folder
        folder.mkdir()
        self._sql = duckdb.connect(folder / "load.duckdb", config={"memory_limit": "8GB"})
        self._sql.execute("SET enable_progress_bar = false")
        sizes = {table: max(1, orders // each) for table, each in _ORDERS_FOR_EACH.items()}
        sizes["orders"] = orders
        self.sizes = sizes
        self._sql.execute(_MACROS.format(seed=seed, **sizes))
        kept = _KEPT.format(moves=", ".join(map(_MOVE.format, range(3))), orders=orders)
        self._sql.execute(f"CREATE TABLE changes AS {_OF_ORDERS.format(**sizes)} {kept}")
        for table in children:
            sizes[table] = size = orders * _FOR_EACH_ORDER[table]
            aimed = _OF_CHILD.format(table=table, size=size, orders=orders, what=_first_draw(table))
            self._sql.execute(f"INSERT INTO changes {aimed} {kept}")
        self._sql.execute("CREATE SCHEMA loaded; CREATE SCHEMA ended")
        for table, size in sizes.items():
            ids = f"range(1, {size} + 1) ids (id)"
            own = f"changes WHERE tbl = '{table}'"
            self._sql.execute(
                f"CREATE VIEW loaded.{table} ({', '.join(names(table))}) AS"
                f" SELECT unnest({_row(table)}) FROM {ids};"
                f"CREATE VIEW ended.{table} AS"
                f" FROM loaded.{table} WHERE id NOT IN (SELECT id FROM {own}) UNION ALL"
                f" SELECT unnest({_row(table, 'n', 'moves')}) FROM {own}"
                " AND last AND kind <> 'delete'"
            )

    def rows(self, table):
        return self._file(table, f"FROM loaded.{table}")

    def changes(self, table):
        """Each with its number and its kind ahead of the row."""
        row = _row(table, "n", "moves")
        query = f"SELECT n, kind, unnest({row}) FROM changes WHERE tbl = '{table}' ORDER BY n"
        return self._file(f"{table}-changes", query)

    @cached_property
    def last_change(self):
        return self._sql.sql("SELECT max(n) FROM changes").fetchall()[0][0]

    def events(self, tables):
        """Files of lines "table,kind,row" in Flink's row kinds, with before-images, in order."""
        read = (*tables, "orders")
        loaded = [
            self._file(f"{table}-events", f"SELECT '{table}', '+I', * FROM loaded.{table}")
            for table in read
        ]
        before = "CASE kind WHEN 'delete' THEN '-D' ELSE '-U' END", "old", "old_moves", "insert"
        after = "CASE kind WHEN 'insert' THEN '+I' ELSE '+U' END", "n", "moves", "delete"
        lines = " UNION ALL ".join(
            f"SELECT n, tbl, {half} AS half, concat_ws(',', tbl, {kind}, {_fields(table)}) AS line"
            f" FROM (SELECT *, {_row(table, version, moves)} AS r FROM changes)"
            f" WHERE tbl = '{table}' AND kind <> '{but}'"
            for table in read
            for half, (kind, version, moves, but) in enumerate((before, after))
        )
        query = f"SELECT line FROM ({lines}) ORDER BY n, tbl, half"
        return [*loaded, self._file(f"events-{len(tables)}", query)]

    def ended(self, tables):
        """A file of the batch join after the last change."""
        return self._file(f"ended-{len(tables)}", join(tables, "ended.{}".format))

    def batch_join(self, tables):
        """The seconds that DuckDB takes to join the first rows, from its memory into Parquet."""
        for table in ("orders", *tables):
            self._sql.execute(f"CREATE OR REPLACE TEMP TABLE read_{table} AS FROM loaded.{table}")
        began, file = time.monotonic(), str(self.folder / "joined.parquet")
        self._sql.sql(join(tables, "read_{}".format)).write_parquet(file)
        seconds = time.monotonic() - began
        self.check(pyarrow.parquet.read_table(file), tables, "loaded")
        return seconds

    def check(self, rows, tables, schema, mirror="orders"):
        """Fails unless an Arrow table is that schema's batch join, or another of its tables."""
        self._sql.register("found", rows)
        same, query = "FROM", f"FROM {schema}.{mirror}"
        if mirror == "orders":
            same = "SELECT * REPLACE (epoch_us(created) AS created) FROM"
            query = join(tables, f"{schema}.{{}}".format)
        found, wanted = f"{same} found", f"{same} ({query})"
        (extra,) = self._sql.sql(f"SELECT count(*) FROM ({found} EXCEPT ALL {wanted})").fetchall()[
            0
        ]
        (count,) = self._sql.sql(f"SELECT count(*) FROM {schema}.{mirror}").fetchall()[0]
        self._sql.unregister("found")
        if extra or rows.num_rows != count:
            raise WrongRows(f"{rows.num_rows} rows for {count}, and {extra} of them are wrong")

    def _file(self, name, query):
        file = self.folder / f"{name}.csv"
        if not file.exists():
            self._sql.sql(query).write_csv(str(file), header=False, quotechar="")
        return file


class WrongRows(Exception):
    pass
