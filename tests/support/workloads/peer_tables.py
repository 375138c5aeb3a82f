"""Has the peer mirror MySQL into tables of version 6, and hudijoin join those tables."""

import tempfile
from pathlib import Path

import hudijoin as hj
from support import servers
from support.database import PASSWORD, Database
from support.servers import peer

_KINDS = {"plain": "", "changelog": ", 'changelog.enabled' = 'true'"}
_COLUMNS = "id INT, num INT, price DECIMAL(9, 2), note STRING, PRIMARY KEY (id) NOT ENFORCED"
_STEPS = (
    "DO 0",
    "UPDATE orders SET num = 1 + (num + 1) % 5, note = NULL WHERE id % 3 = 0",
    "DELETE FROM orders WHERE id % 4 = 0",
    "INSERT INTO orders VALUES (4, 1, 0.01, 'back'); UPDATE orders SET id = -id WHERE id = 5",
)


def _script(db, folder):
    password = PASSWORD.replace("'", "''")
    script = f"""
        SET 'execution.checkpointing.interval' = '1s';
        CREATE TABLE orders ({_COLUMNS}) WITH ('connector' = 'mysql-cdc', 'hostname' = '127.0.0.1',
          'port' = '{db.server.port}', 'username' = '{db.name}', 'password' = '{password}',
          'database-name' = '{db.name}', 'table-name' = 'orders', 'server-time-zone' = 'UTC');
        """
    for name, options in _KINDS.items():
        script += f"""
            CREATE TABLE t_{name} ({_COLUMNS}) WITH ('connector' = 'hudi',
              'path' = '{folder / name}',
              'table.type' = 'MERGE_ON_READ', {peer.HUDI_OPTIONS}{options});
            INSERT INTO t_{name} SELECT * FROM orders;
            """
    return script


def _main(db, folder):
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, num INT, price DECIMAL(9, 2), note VARCHAR(9));"
        "CREATE TABLE words (num INT PRIMARY KEY, word VARCHAR(9))"
    )
    db.fill("orders", 100, "n, 1 + n % 5, n / 4, CONCAT('n', n)")
    db.fill("words", 5, "n, CONCAT('w', n)")
    job = hj.Job("job", warehouse=folder / "lake", commit_every="1s", parallelism=2)
    for name in _KINDS:
        job.write(job.read(path=folder / name).join(db["words"], on="num"), name)

    def is_mirrored():
        rows = (hj.read_table(folder / name).sort_by("id").to_pylist() for name in _KINDS)
        return all(each == db.query("SELECT * FROM orders ORDER BY id") for each in rows)

    with peer.running(_script(db, folder), folder) as other:
        other.until(
            lambda: all(list(folder.glob(f"{name}/.hoodie/*.deltacommit")) for name in _KINDS),
            "the peer has committed",
        )
        with job.submit() as run:
            for step in _STEPS:
                db.run(step)
                other.until(is_mirrored, "read_table gives MySQL's rows")
                run.wait_until_caught_up(timeout=120)
                for name in _KINDS:
                    db.assert_equals(
                        "SELECT * FROM orders JOIN words USING (num)", job.table_path(name)
                    )
                print(f"{step}\n  both joins equal MySQL's", flush=True)
    for name in _KINDS:
        assert "table.version=6" in (folder / name / ".hoodie/hoodie.properties").read_text()


if __name__ == "__main__":
    with (
        servers.mysql(peer.MYSQL) as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
    ):
        _main(database, Path(scratch))
