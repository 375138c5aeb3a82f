"""A seeded shop under random changes, and its joins in our terms and in MySQL's."""

import random
from contextlib import contextmanager

from support.database import run_all
from support.threads import in_background

TABLES = ("orders", "product", "payment", "store", "brand")

_SCHEMA = """
CREATE TABLE orders (
  id INT PRIMARY KEY, product_id INT, region VARCHAR(9) COLLATE utf8mb4_bin, shop INT, num INT);
CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR(20), brand_id INT);
CREATE TABLE payment (order_id BIGINT PRIMARY KEY, paid DECIMAL(9, 2));
CREATE TABLE store (
  shop INT, region VARCHAR(9) COLLATE utf8mb4_bin, city VARCHAR(20), PRIMARY KEY (shop, region));
CREATE TABLE brand (id INT PRIMARY KEY, brand VARCHAR(20))
"""

_ORDER = "SELECT o.*"
_PRODUCT = "JOIN product p ON p.id = o.product_id"
_PAYMENT = "JOIN payment y ON y.order_id = o.id"
_STORE = "JOIN store s ON s.region = o.region AND s.shop = o.shop"
_BRAND = "JOIN brand b ON b.id = p.brand_id"

ORACLES = {
    "foreign": f"{_ORDER}, p.name, p.brand_id FROM orders o {_PRODUCT}",
    "shared": f"{_ORDER}, y.paid FROM orders o {_PAYMENT}",
    "star": f"{_ORDER}, p.name AS product, y.paid, s.city "
    f"FROM orders o LEFT {_PRODUCT} LEFT {_PAYMENT} LEFT {_STORE}",
    "chain": f"{_ORDER}, s.city, p.name, p.brand_id, b.brand "
    f"FROM orders o {_STORE} LEFT {_PRODUCT} LEFT {_BRAND}",
}

FED_BY_FOREIGN = f"{_ORDER}, p.name, p.brand_id, b.brand FROM orders o {_PRODUCT} LEFT {_BRAND}"


def joins(table):
    """`table` gives the stream of a table by its name."""
    orders, product, payment, store, brand = map(table, TABLES)
    return {
        "foreign": orders.join(product, on={"product_id": "id"}),
        "shared": orders.join(payment, on={"id": "order_id"}),
        "star": orders.join(product, on={"product_id": "id"}, how="left", take={"product": "name"})
        .join(payment, on={"id": "order_id"}, how="left")
        .join(store, on=["region", "shop"], how="left"),
        "chain": orders.join(store, on=["region", "shop"])
        .join(product, on={"product_id": "id"}, how="left")
        .join(brand, on={"brand_id": "id"}, how="left"),
    }


class Shop:
    """Keys come from small ranges, so rows meet, part and meet again all the time."""

    SCHEMA = _SCHEMA

    def __init__(self, db, seed, orders):
        self._db = db
        self._random = random.Random(seed)
        self._orders = orders
        self.changed_rows = 0
        db.run(self.SCHEMA)

    def change(self, rows):
        """Commits transactions until MySQL says that so many more rows have changed."""
        with self._db.connect() as connection:
            goal = self.changed_rows + rows
            while self.changed_rows < goal:
                self._transaction(connection, self._random.choice([1, 10, 100]))

    @contextmanager
    def busy(self):
        """Writes without a pause for the length of the block."""

        def write(stop):
            with self._db.connect() as connection:
                while not stop.is_set():
                    self._transaction(connection, 3)
                    run_all(connection, "DO SLEEP(0.002)")

        with in_background(write):
            yield

    def _transaction(self, connection, size):
        statements = ["BEGIN", *(self._statement() for _ in range(size)), "COMMIT"]
        with connection.cursor() as cursor:
            cursor.execute(";".join(statements))
            while cursor.nextset():
                # A REPLACE that meets a row reports two, and is one change.
                self.changed_rows += min(cursor.rowcount, 1)

    def _statement(self):
        pick, number = self._random.choice, self._random.randrange
        order, other = number(self._orders), number(self._orders)
        product, brand = number(self._orders // 20), number(8)
        # 'a' and 'a ' are one key to MySQL and two to Hudi. The rest would confuse a record key.
        region = pick(["'a'", "'a '", "'A'", "''", "'x,y'", "'__empty__'", "'%2C'"])
        store = f"shop = {number(4)} AND region = {region}"

        def or_null(value):
            return pick([value] * 7 + ["NULL"])

        text = or_null(f"'v{number(1000)}'")
        weighted = {
            f"REPLACE orders VALUES ({order}, {or_null(product)}, {or_null(region)}, "
            f"{or_null(number(4))}, {number(99)})": 25,
            f"UPDATE orders SET num = {or_null(number(99))} WHERE id = {order}": 15,
            f"UPDATE orders SET product_id = {or_null(product)} WHERE id = {order}": 15,
            f"UPDATE orders SET region = {region} WHERE id = {order}": 4,
            f"UPDATE IGNORE orders SET id = {other} WHERE id = {order}": 3,
            f"DELETE FROM orders WHERE id = {order}": 10,
            f"REPLACE payment VALUES ({order}, {or_null(number(9999) / 100)})": 10,
            f"DELETE FROM payment WHERE order_id = {order}": 4,
            f"REPLACE product VALUES ({product}, {text}, {or_null(brand)})": 7,
            f"DELETE FROM product WHERE id = {product}": 2,
            f"REPLACE store VALUES ({number(4)}, {region}, {text})": 2,
            f"DELETE FROM store WHERE {store}": 1,
            f"REPLACE brand VALUES ({brand}, {text})": 1,
            f"DELETE FROM brand WHERE id = {brand}": 0.5,
        }
        return self._random.choices(list(weighted), list(weighted.values()))[0]
