"""Every shape of join over a shop of six tables, under random changes, against MySQL's answer."""

import sys
import tempfile
from contextlib import ExitStack

import hudijoin as hj
from support import servers
from support.database import Database, assert_same_rows
from support.workloads import shop

TABLES = (*shop.TABLES, "city")

_ORDER = "o.id, o.product_id, o.region, o.shop, o.num"
_PRODUCT = "product p ON p.id = o.product_id"
_BY_BRAND = f"SELECT {_ORDER}, p.name FROM orders o {{}} JOIN product p ON p.brand_id = o.num"
_STORE = "(SELECT * FROM store WHERE region = 'A') s"
_USING = f"SELECT id, shop, city FROM (SELECT * FROM orders WHERE num < 9) o {{}} JOIN {_STORE}"

ORACLES = {
    "snowflake": f"SELECT {_ORDER}, p.name, p.brand_id, b.brand, y.paid, s.city, c.country"
    " FROM orders o"
    " LEFT JOIN (product p JOIN brand b ON b.id = p.brand_id) ON p.id = o.product_id"
    " LEFT JOIN payment y ON y.order_id = o.id"
    " JOIN store s ON s.region = o.region AND s.shop = o.shop"
    " LEFT JOIN city c ON c.name = s.city",
    "many_to_many": _BY_BRAND.format("INNER"),
    "one_to_many": "SELECT p.*, o.id AS order_id FROM product p"
    " LEFT JOIN orders o ON o.product_id = p.id",
    "right_join": f"SELECT {_ORDER}, p.name FROM orders o RIGHT JOIN {_PRODUCT}",
    "full_join": f"{_BY_BRAND.format('LEFT')} UNION ALL {_BY_BRAND.format('RIGHT')}"
    " WHERE o.id IS NULL",
    "full_using": f"{_USING.format('LEFT')} USING (shop)"
    f" UNION ALL {_USING.format('RIGHT')} USING (shop) WHERE id IS NULL",
    "used_twice": f"SELECT {_ORDER}, parent.num AS parent_num, p.name, gift.name AS gift"
    f" FROM orders o LEFT JOIN orders parent ON parent.id = o.num JOIN {_PRODUCT}"
    " LEFT JOIN product gift ON gift.id = o.num",
    "computed": "SELECT o.id, UPPER(COALESCE(p.name, 'none')) AS label, y.paid * o.num AS total"
    f" FROM orders o LEFT JOIN {_PRODUCT} AND p.brand_id <> 3"
    " JOIN payment y ON y.order_id = o.id + 1 WHERE o.num > 20 AND y.paid < o.num",
}


def joins(table):
    orders, product, payment, store, brand, city = map(table, TABLES)
    by_product, by_brand = {"product_id": "id"}, {"num": "brand_id"}
    stores = store.join(city, on={"city": "name"}, how="left", take="country")
    return {
        "snowflake": orders.join(product.join(brand, on={"brand_id": "id"}), by_product, "left")
        .join(payment, on={"id": "order_id"}, how="left")
        .join(stores, on=["region", "shop"]),
        "many_to_many": orders.join(product, on=by_brand, take="name"),
        "one_to_many": product.join(orders, {"id": "product_id"}, "left", {"order_id": "id"}),
        "right_join": orders.join(product, on=by_product, how="right", take="name"),
        "full_join": orders.join(product, on=by_brand, how="full", take="name"),
        "full_using": orders.where("num < 9")
        .select("shop")
        .join(store.where("region = 'A'"), on="shop", how="full", take="city"),
        "used_twice": orders.join(orders, {"num": "id"}, "left", {"parent_num": "num"})
        .join(product, on=by_product, take="name")
        .join(product, on={"num": "id"}, how="left", take={"gift": "name"}),
        "computed": orders.where("num > 20")
        .select("*", following="id + 1")
        .join(product.where("brand_id <> 3"), on=by_product, how="left")
        .join(payment, on={"following": "order_id"})
        .where("paid < num")
        .select(label="UPPER(COALESCE(name, 'none'))", total="paid * num"),
    }


class ShopWithCities(shop.Shop):
    """A store names its city by a unique column, in another case, and names change hands."""

    def __init__(self, db, seed, orders):
        super().__init__(db, seed, orders)
        db.run("CREATE TABLE city (id INT PRIMARY KEY, name VARCHAR(20) UNIQUE, country INT)")
        db.fill("city", 800, "n, CONCAT('V', n), n % 9")

    def _statement(self):
        number = self._random.randrange
        if number(20) > 0:
            return super()._statement()
        return f"REPLACE city VALUES ({number(1000)}, 'V{number(1000)}', {number(9)})"


def write(db, job, names, mirrored):
    """Writes the joins direct, and through mirrors if asked. Gives each table's oracle."""
    routes = {"direct": db.source.__getitem__} | ({"mirrored": job.read} if mirrored else {})
    for table in TABLES if mirrored else ():
        job.write(db[table], table, buckets=2)
    oracles = {}
    for route, table in routes.items():
        for name in names:
            job.write(joins(table)[name], f"{name}_{route}", buckets=2)
            oracles[f"{name}_{route}"] = ORACLES[name]
    return oracles


def compare(db, job, oracles):
    """Gives the number of rows in each table."""
    sizes = {}
    for name, sql in oracles.items():
        table = hj.read_table(job.table_path(name))
        if "_key" in table.column_names:
            assert len(table["_key"].drop_null().unique()) == len(table)
            table = table.drop_columns("_key")
        assert_same_rows(table.to_pylist(), db.query(sql), name)
        assert len(table) > 0, f"{name} is empty, which would prove little"
        sizes[name] = len(table)
    return sizes


def _main(db, folder, changes):
    """Each shape has a job of its own, and all follow the same changes."""
    load = ShopWithCities(db, seed=10, orders=10_000)
    load.change(10_000)
    with ExitStack() as stack:
        running = []
        for name in ORACLES:
            job = hj.Job(name, warehouse=folder, commit_every="30s", parallelism=2)
            oracles = write(db, job, [name], mirrored=name == "snowflake")
            running.append((job, oracles, stack.enter_context(job.submit())))
        for _ in range(2):
            load.change(changes // 2)
            for job, oracles, run in running:
                run.wait_until_caught_up(timeout="15m")
                for name, rows in compare(db, job, oracles).items():
                    print(f"{load.changed_rows:,} changes: {name} equals MySQL's {rows:,} rows")


if __name__ == "__main__":
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
    ):
        _main(database, f"{scratch}/lake", int(sys.argv[1]))
