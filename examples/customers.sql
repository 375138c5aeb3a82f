-- Keeps one wide row for each customer of shop.mysql.sql, as customers.py does.
--
--   export SHOP_PASSWORD=...
--   hudijoin submit examples/customers.sql
--   hudijoin show examples/customers.sql customer_wide --follow

SET 'execution.checkpointing.interval' = '2s';

CREATE CATALOG lake WITH ('type' = 'hudi', 'catalog.path' = './lake');

-- It has no columns. The other tables take its login.
CREATE TABLE shop WITH (
  'connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = '3306',
  'username' = 'cdc', 'password' = '${SHOP_PASSWORD}', 'database-name' = 'shop'
);

CREATE TABLE customer (id INT, name STRING, email STRING, country_code STRING, last_update TIMESTAMP_LTZ(0))
  WITH ('table-name' = 'customer') LIKE shop;
CREATE TABLE orders (id INT, customer_id INT, placed_at TIMESTAMP(0)) WITH ('table-name' = 'orders') LIKE shop;
CREATE TABLE payment (order_id INT, amount DECIMAL(8, 2)) WITH ('table-name' = 'payment') LIKE shop;
CREATE TABLE order_line (order_id INT, product_id INT) WITH ('table-name' = 'order_line') LIKE shop;
CREATE TABLE product (id INT, category_code STRING) WITH ('table-name' = 'product') LIKE shop;
CREATE TABLE category (code STRING, name STRING) WITH ('table-name' = 'category') LIKE shop;

CREATE TABLE lake.shop.customer_wide (PRIMARY KEY (id) NOT ENFORCED)
WITH ('table.type' = 'MERGE_ON_READ') AS
WITH paid AS (
  SELECT o.customer_id, SUM(p.amount) AS total_paid
  FROM payment p JOIN orders o ON o.id = p.order_id
  GROUP BY o.customer_id
), latest AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY placed_at DESC, id DESC) AS rn
  FROM orders
), bought AS (
  SELECT o.customer_id, ARRAY_AGG(DISTINCT k.name ORDER BY k.name) AS categories
  FROM order_line l
  JOIN orders o ON o.id = l.order_id
  JOIN product p ON p.id = l.product_id
  JOIN category k ON k.code = p.category_code
  GROUP BY o.customer_id
)
SELECT c.*, total_paid, latest.id AS last_order_id, placed_at AS last_order_at, categories
FROM customer c
LEFT JOIN paid ON paid.customer_id = c.id
LEFT JOIN latest ON latest.customer_id = c.id AND latest.rn = 1
LEFT JOIN bought ON bought.customer_id = c.id;
