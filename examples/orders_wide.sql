-- Mirrors two MySQL tables into a Hudi catalog, and keeps a third table equal to their join.
-- scenario_a.sql makes the two tables in MySQL. Then:
--
--   export SHOP_PASSWORD=...
--   hudijoin submit examples/orders_wide.sql
--   hudijoin show examples/orders_wide.sql wide --follow

SET 'execution.checkpointing.interval' = '2s';

CREATE CATALOG lake WITH ('type' = 'hudi', 'catalog.path' = './lake');
CREATE DATABASE IF NOT EXISTS lake.shop;

CREATE TABLE mysql_orders (id INT PRIMARY KEY NOT ENFORCED, num INT) WITH (
  'connector' = 'mysql-cdc',
  'hostname' = '127.0.0.1',
  'port' = '3306',
  'username' = 'cdc',
  'password' = '${SHOP_PASSWORD}',
  'database-name' = 'shop',
  'table-name' = 'orders'
);

CREATE TABLE mysql_product (id INT PRIMARY KEY NOT ENFORCED, name VARCHAR(50)) WITH (
  'connector' = 'mysql-cdc',
  'hostname' = '127.0.0.1',
  'port' = '3306',
  'username' = 'cdc',
  'password' = '${SHOP_PASSWORD}',
  'database-name' = 'shop',
  'table-name' = 'product'
);

CREATE TABLE lake.shop.orders (id INT PRIMARY KEY NOT ENFORCED, num INT) WITH (
  'connector' = 'hudi',
  'table.type' = 'MERGE_ON_READ',
  'read.streaming.enabled' = 'true',
  'read.start-commit' = 'earliest'
);

CREATE TABLE lake.shop.product (id INT PRIMARY KEY NOT ENFORCED, name STRING) WITH (
  'connector' = 'hudi',
  'table.type' = 'MERGE_ON_READ',
  'read.streaming.enabled' = 'true',
  'read.start-commit' = 'earliest'
);

CREATE TABLE lake.shop.wide (id INT PRIMARY KEY NOT ENFORCED, name STRING, num INT) WITH (
  'connector' = 'hudi',
  'table.type' = 'MERGE_ON_READ'
);

INSERT INTO lake.shop.orders SELECT * FROM mysql_orders;
INSERT INTO lake.shop.product SELECT * FROM mysql_product;

INSERT INTO lake.shop.wide
SELECT o.id, p.name, o.num
FROM lake.shop.orders AS o
JOIN lake.shop.product AS p ON p.id = o.id;
