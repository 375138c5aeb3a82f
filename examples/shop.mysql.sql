-- The shop that customers.py and customers.sql read. Run this in an empty MySQL database:
--
--   mysql shop < examples/shop.mysql.sql
--
-- Its text compares without regard to case, so 'DE' and 'de' are one country.

ALTER DATABASE CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;

CREATE TABLE country (
  code CHAR(2) PRIMARY KEY,
  name VARCHAR(40) NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP
);

CREATE TABLE store (
  id INT PRIMARY KEY,
  city VARCHAR(40) NOT NULL,
  country_code CHAR(2) NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  FOREIGN KEY (country_code) REFERENCES country (code)
);

CREATE TABLE customer (
  id INT PRIMARY KEY,
  name VARCHAR(40) NOT NULL,
  email VARCHAR(80) UNIQUE,
  country_code CHAR(2),
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  FOREIGN KEY (country_code) REFERENCES country (code)
);

CREATE TABLE brand (
  id INT PRIMARY KEY,
  name VARCHAR(40) NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP
);

CREATE TABLE category (
  code VARCHAR(12) PRIMARY KEY,
  name VARCHAR(40) NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP
);

CREATE TABLE product (
  id INT PRIMARY KEY,
  name VARCHAR(40) NOT NULL,
  price DECIMAL(8, 2) NOT NULL,
  brand_id INT,
  category_code VARCHAR(12),
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  FOREIGN KEY (brand_id) REFERENCES brand (id),
  FOREIGN KEY (category_code) REFERENCES category (code) ON UPDATE CASCADE ON DELETE SET NULL
);

CREATE TABLE stock (
  store_id INT,
  product_id INT,
  num INT NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (store_id, product_id),
  FOREIGN KEY (store_id) REFERENCES store (id),
  FOREIGN KEY (product_id) REFERENCES product (id)
);

-- It has no primary key, so its mirror takes the unique one.
CREATE TABLE coupon (
  code VARCHAR(12) NOT NULL UNIQUE,
  percent_off INT NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP
);

-- A guest's order has no customer.
CREATE TABLE orders (
  id INT PRIMARY KEY,
  customer_id INT,
  store_id INT,
  coupon_code VARCHAR(12),
  status VARCHAR(10) NOT NULL,
  placed_at DATETIME NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  FOREIGN KEY (customer_id) REFERENCES customer (id) ON DELETE SET NULL,
  FOREIGN KEY (store_id) REFERENCES store (id),
  FOREIGN KEY (coupon_code) REFERENCES coupon (code)
);

CREATE TABLE order_line (
  order_id INT,
  line_no INT,
  product_id INT NOT NULL,
  num INT NOT NULL,
  price DECIMAL(8, 2) NOT NULL,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (order_id, line_no),
  FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE,
  FOREIGN KEY (product_id) REFERENCES product (id)
);

CREATE TABLE payment (
  id INT PRIMARY KEY,
  order_id INT NOT NULL,
  amount DECIMAL(8, 2) NOT NULL,
  method VARCHAR(10),
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE
);

CREATE TABLE review (
  id INT PRIMARY KEY,
  product_id INT NOT NULL,
  customer_id INT,
  stars TINYINT,
  last_update TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  FOREIGN KEY (product_id) REFERENCES product (id),
  FOREIGN KEY (customer_id) REFERENCES customer (id) ON DELETE SET NULL
);

-- A mirror passes over views.
CREATE VIEW open_orders AS SELECT * FROM orders WHERE status = 'new';

INSERT INTO country (code, name) VALUES ('DE', 'Germany'), ('JP', 'Japan'), ('PE', 'Peru');
INSERT INTO store (id, city, country_code) VALUES (1, 'Bonn', 'DE'), (2, 'Lima', 'pe');
INSERT INTO customer (id, name, email, country_code) VALUES
  (1, 'Ann', 'ann@example.com', 'DE'), (2, 'Bo', 'bo@example.com', 'jp'), (3, 'Cy', NULL, NULL);
INSERT INTO brand (id, name) VALUES (1, 'Northwind'), (2, 'Southsea');
INSERT INTO category (code, name) VALUES ('home', 'Home'), ('tech', 'Electronics'), ('toys', 'Toys');
INSERT INTO product (id, name, price, brand_id, category_code) VALUES
  (1, 'phone', 300, 1, 'tech'), (2, 'door', 120, 2, 'HOME'), (3, 'kite', 15.50, NULL, 'toys'),
  (4, 'gift card', 20, NULL, NULL);
INSERT INTO stock (store_id, product_id, num) VALUES (1, 1, 8), (1, 2, 3), (2, 3, 40);
INSERT INTO coupon (code, percent_off) VALUES ('WELCOME', 10);
INSERT INTO orders (id, customer_id, store_id, coupon_code, status, placed_at) VALUES
  (1, 1, 1, NULL, 'sent', '2026-01-05 09:30'), (2, 1, 1, 'welcome', 'paid', '2026-02-11 18:00'),
  (3, 2, 2, NULL, 'new', '2026-02-12 08:15'), (4, NULL, 2, NULL, 'paid', '2026-02-12 12:40');
INSERT INTO order_line (order_id, line_no, product_id, num, price) VALUES
  (1, 1, 1, 1, 300), (1, 2, 3, 2, 15.50), (2, 1, 2, 1, 108), (3, 1, 3, 1, 15.50), (4, 1, 4, 1, 20);
INSERT INTO payment (id, order_id, amount, method) VALUES
  (1, 1, 300, 'card'), (2, 1, 31, 'CARD'), (3, 2, 108, 'cash'), (4, 4, 20, NULL);
INSERT INTO review (id, product_id, customer_id, stars) VALUES (1, 1, 1, 5), (2, 3, NULL, 3);
