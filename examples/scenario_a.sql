-- The tables that scenario_a.py reads. Run this in an empty database, then submit the job.
CREATE TABLE orders (id INT PRIMARY KEY, num INT);
CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(50));
INSERT INTO orders VALUES (1, 2);
INSERT INTO product VALUES (1, 'phone');

-- Then, with `hudijoin show examples/scenario_a.py wide --follow` open, run these one by one:
-- INSERT INTO orders VALUES (2, 13);          nothing yet: the order waits
-- INSERT INTO product VALUES (2, 'door');     wide gains order 2
-- INSERT INTO orders VALUES (3, 33);          nothing
-- INSERT INTO product VALUES (4, 'flowers');  nothing: the ids differ
-- INSERT INTO product VALUES (3, 'screen');   wide gains order 3
