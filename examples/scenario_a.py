"""Mirrors two MySQL tables into Hudi, and joins the mirrors on their shared key.

export SHOP_URL=mysql://cdc@127.0.0.1:3306/shop SHOP_PASSWORD=...
hudijoin submit examples/scenario_a.py
hudijoin show examples/scenario_a.py wide --follow
"""

import os

import hudijoin as hj

url = os.environ.get("SHOP_URL", "mysql://cdc@127.0.0.1:3306/shop")
shop = hj.MySQL(url, password=hj.env("SHOP_PASSWORD"))
job = hj.Job("scenario-a", warehouse="./lake", database="shop", commit_every="2s")

job.write(shop["orders"], "orders")
job.write(shop["product"], "product")
job.write(job.read("orders").join(job.read("product"), on="id"), "wide")
