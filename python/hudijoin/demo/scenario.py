"""The verb demo: two MySQL tables, their mirrors, and their join, step by step."""

import tempfile
from pathlib import Path

import hudijoin as hj
from hudijoin.cli.render import Printer
from hudijoin.demo.server import Server, throwaway
from hudijoin.gateway import java

_SET_UP = (
    "CREATE DATABASE shop",
    "USE shop",
    "CREATE TABLE orders (id INT PRIMARY KEY, num INT)",
    "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(50))",
    "INSERT INTO orders VALUES (1, 2)",
    "INSERT INTO product VALUES (1, 'phone')",
)

_STEPS = (
    ("The job loads the rows that are there.", ()),
    ("An order with no product waits.", ("INSERT INTO orders VALUES (2, 13)",)),
    ("Its product arrives.", ("INSERT INTO product VALUES (2, 'door')",)),
    (
        "These ids differ, so nothing joins.",
        ("INSERT INTO orders VALUES (3, 33)", "INSERT INTO product VALUES (4, 'flowers')"),
    ),
    (
        "Some commits later, order 3 finds its product.",
        ("INSERT INTO product VALUES (3, 'screen')",),
    ),
)

_JOIN = "SELECT id, name, num FROM orders JOIN product USING (id) ORDER BY id"


def demo() -> None:
    java.find()
    print("Starting a throwaway MySQL and Flink.", flush=True)
    with throwaway() as server, tempfile.TemporaryDirectory(prefix="hudijoin-demo-") as folder:
        _play(server, _job(server, Path(folder, "lake")))


def _job(server: Server, warehouse: Path) -> hj.Job:
    shop = hj.MySQL(f"mysql://root@127.0.0.1:{server.port}/shop", password=server.password)
    job = hj.Job("demo", warehouse=warehouse, database="shop")
    job.write(shop["orders"], "orders")
    job.write(shop["product"], "product")
    job.write(job.read("orders").join(job.read("product"), on="id"), "wide")
    return job


def _play(server: Server, job: hj.Job) -> None:
    with server.connect() as connection, connection.cursor() as mysql:
        for statement in _SET_UP:
            mysql.execute(statement)
        print("MySQL's orders and product are mirrored into Hudi, and joined on id into wide.")
        with job.submit() as run:
            for story, statements in _STEPS:
                print(f"\n{story}", flush=True)
                for statement in statements:
                    print(f"mysql> {statement};", flush=True)
                    mysql.execute(statement)
                run.wait_until_caught_up()
                wide = (
                    hj.read_table(job.table_path("wide"))
                    .select(["id", "name", "num"])
                    .sort_by("id")
                )
                Printer("table").print(wide)
        mysql.execute(_JOIN)
        expected = list(mysql.fetchall())
    if [tuple(row.values()) for row in wide.to_pylist()] != expected:
        raise hj.Error(f"The wide table differs from MySQL's join, which is {expected}.")
    print(f"\nmysql> {_JOIN};\nThe wide table equals MySQL's join: {len(expected)} rows.")
