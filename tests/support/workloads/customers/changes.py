"""The shop of examples/shop.mysql.sql, with more rows and under seeded changes."""

from support.command import ROOT
from support.workloads import shop

_CATEGORIES = 12
_COUPONS = 9
_STORES = 6


class ExampleShop(shop.Shop):
    """Orders tie in their times, text keys come in both cases, and foreign keys cascade.

    A statement that a constraint refuses is ignored, and does not count as a change.
    """

    SCHEMA = (ROOT / "examples/shop.mysql.sql").read_text()

    def __init__(self, db, seed, orders):
        super().__init__(db, seed, orders)
        self._customers, self._products = orders // 4, orders // 10
        # Every other id is left free, and the schema's own rows have the first ones.
        order, product = f"10 + 2 * (n * 7 % {orders // 2})", f"10 + 2 * (n % {orders // 20})"
        customer = f"IF(n % 9 = 0, NULL, 10 + 2 * (n * 11 % {orders // 8}))"
        category = f"CONCAT('c', n % {_CATEGORIES})"
        for table, count, values in [
            ("category", _CATEGORIES, f"{category}, CONCAT('Kind ', n)"),
            ("customer", orders // 8, "8 + 2 * n, n, n, ELT(n % 4, 'DE', 'de', 'JP')"),
            ("product", orders // 20, f"8 + 2 * n, n, n, 1, {category}"),
            ("orders", orders // 2, f"8 + 2 * n, {customer}, 1, NULL, 'new', {_day('n % 9')}"),
            ("order_line", orders // 2, f"{order}, n % 3, {product}, 1, n / 100"),
            ("payment", orders // 2, f"8 + 2 * n, {order}, n / 100, 'card'"),
        ]:
            db.fill(table, count, f"{values}, NOW()")

    def _statement(self):
        pick, number = self._random.choice, self._random.randrange

        def or_null(value):
            return pick([value] * 7 + ["NULL"])

        def either_case(text):
            return f"'{pick([text.lower(), text.upper()])}'"

        def put(table, **row):
            values = ", ".join(map(str, row.values()))
            updates = ", ".join(f"{name} = {value}" for name, value in row.items())
            return (
                f"INSERT IGNORE {table} ({', '.join(row)}) VALUES ({values})"
                f" ON DUPLICATE KEY UPDATE {updates}"
            )

        order, payment, line = number(self._orders), number(self._orders), number(3)
        customer, product = number(self._customers), number(self._products)
        store, brand = number(_STORES), number(5)
        country = either_case(pick(["de", "jp", "pe", "fr"]))
        category, other = (either_case(f"c{number(_CATEGORIES + 3)}") for _ in range(2))
        coupon = either_case(f"off{number(_COUPONS)}")
        name, money, day = f"'Name {number(30)}'", number(99999) / 100, _day(number(12))
        method = or_null(either_case(pick(["card", "cash"])))
        placed = {"customer_id": or_null(customer), "status": "'new'", "placed_at": day}
        sold = {"product_id": product, "num": 1 + number(5), "price": money}
        sorted_in = {"category_code": or_null(category), "brand_id": pick([1, 2, brand, "NULL"])}
        person = {"name": name, "email": or_null(f"'{number(self._orders)}@example.com'")}
        latest = f"WHERE customer_id = {customer} ORDER BY placed_at DESC, id DESC LIMIT 1"
        weighted = {
            put("orders", id=order, coupon_code=pick([coupon, "NULL"]), **placed): 14,
            f"UPDATE IGNORE orders SET customer_id = {or_null(customer)} WHERE id = {order}": 6,
            f"UPDATE orders SET placed_at = {day}, status = 'paid' WHERE id = {order}": 6,
            f"DELETE FROM orders WHERE id = {order}": 1.5,
            f"DELETE FROM orders {latest}": 1.5,
            put("order_line", order_id=order, line_no=line, **sold): 28,
            f"UPDATE IGNORE order_line SET order_id = {payment} WHERE order_id = {order}": 2,
            f"DELETE FROM order_line WHERE order_id = {order} AND line_no = {line}": 6,
            put("payment", id=payment, order_id=order, amount=money, method=method): 16,
            f"UPDATE payment SET amount = {money} WHERE id = {payment}": 5,
            f"DELETE FROM payment WHERE id = {payment}": 3,
            put("customer", id=customer, country_code=or_null(country), **person): 5,
            f"DELETE FROM customer WHERE id = {customer}": 0.7,
            put("product", id=product, name=name, price=money, **sorted_in): 3,
            f"DELETE IGNORE FROM product WHERE id = {product}": 0.3,
            put("category", code=category, name=name): 0.3,
            f"UPDATE IGNORE category SET code = {other} WHERE code = {category}": 0.1,
            f"DELETE FROM category WHERE code = {category}": 0.03,
            put("coupon", code=coupon, percent_off=number(50)): 0.3,
            f"DELETE IGNORE FROM coupon WHERE code = {coupon}": 0.1,
            put("country", code=country, name=name): 0.1,
            put("store", id=store, city=name, country_code=country): 0.3,
            put("brand", id=brand, name=name): 0.3,
            put("stock", store_id=store, product_id=product, num=number(99)): 2,
            f"DELETE FROM stock WHERE product_id = {product}": 0.5,
            put("review", id=order, product_id=product, customer_id=or_null(customer)): 2,
            f"UPDATE review SET stars = {or_null(number(6))} WHERE product_id = {product}": 1,
        }
        return self._random.choices(list(weighted), list(weighted.values()))[0]


def _day(number):
    return f"TIMESTAMP '2026-03-01 00:00:00' + INTERVAL {number} DAY"
