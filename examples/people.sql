-- Upserts CSV records such as `7,Ann,31,2026-01-05 09:30:00,north` from a topic into a
-- copy-on-write table, with a partition for each `loc`. Of two records with one `id`, the one with
-- the later `ts` stays.
--
--   hudijoin submit examples/people.sql
--   hudijoin show examples/people.sql people --follow

SET 'execution.checkpointing.interval' = '2s';

CREATE TABLE arrivals (id STRING, name STRING, age INT, ts STRING, loc STRING) WITH (
  'connector' = 'kafka',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'properties.group.id' = 'lake',
  'topic' = 'people',
  'scan.startup.mode' = 'latest-offset',
  'format' = 'csv'
);

CREATE TABLE people (
  id STRING,
  name STRING,
  age INT,
  ts STRING,
  loc STRING,
  PRIMARY KEY (id) NOT ENFORCED
) PARTITIONED BY (loc) WITH (
  'connector' = 'hudi',
  'path' = './lake/people',
  'table.type' = 'COPY_ON_WRITE',
  'write.tasks' = '1'
);

INSERT INTO people SELECT * FROM arrivals;
