"""The README's example runs as written, but for the server's address."""

import re

import pytest

from support.command import ROOT


@pytest.mark.slow
def test_the_example(db, cli):
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, product_id INT);"
        "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(9));"
        "INSERT orders VALUES (1, 10), (2, 11), (3, NULL); INSERT product VALUES (10, 'phone')"
    )
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    (cli.folder / "job.py").write_text(
        re.sub(r'mysql://[^"]+', db.environment["SHOP_URL"], example)
    )
    cli.environment |= db.environment

    cli.run("submit", "job.py", "--until-caught-up")

    db.assert_equals(
        "SELECT o.*, p.name AS product FROM orders o LEFT JOIN product p ON p.id = o.product_id",
        cli.folder / "lake/shop/orders_wide",
    )
