"""Mirrors the whole shop of shop.mysql.sql, and keeps one wide row for each customer.

export SHOP_URL=mysql://cdc@127.0.0.1:3306/shop SHOP_PASSWORD=...
hudijoin submit examples/customers.py
hudijoin show examples/customers.py customer_wide --follow
"""

import os

import hudijoin as hj

url = os.environ.get("SHOP_URL", "mysql://cdc@127.0.0.1:3306/shop")
job = hj.Job("customers", warehouse="./lake", database="shop", commit_every="2s")
job.mirror(hj.MySQL(url, password=hj.env("SHOP_PASSWORD")))

orders = job.read("orders")
payments = job.read("payment").join(orders, on={"order_id": "id"}, take="customer_id")
lines = (
    job.read("order_line")
    .join(orders, on={"order_id": "id"}, take="customer_id")
    .join(job.read("product"), on={"product_id": "id"}, take="category_code")
    .join(job.read("category"), on={"category_code": "code"}, take="name")
)
paid = payments.group_by("customer_id").agg(total_paid="sum(amount)")
latest = orders.latest(by="customer_id", order_by="placed_at")
bought = lines.group_by("customer_id").agg(categories="array_agg(DISTINCT name ORDER BY name)")

wide = job.read("customer")
for child in paid, latest.select(last_order_id="id", last_order_at="placed_at"), bought:
    wide = wide.join(child, on={"id": "customer_id"}, how="left")
job.write(wide, "customer_wide")
