-- Indexes and sorts 1 GiB, then shows how much trusted memory that took.
-- sqlshield --warm-size 64MiB :memory: '.read scripts/sort-1gib.sql'
.bail on
.timer on
CREATE TABLE t(id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO t SELECT value, printf('%010d%.490c', value * 48271 % 2147483647 * 16807 % 2147483647, 'x')
FROM generate_series(1, 2147484);
CREATE TABLE sorted AS SELECT body FROM t ORDER BY body DESC;
CREATE INDEX by_body ON t(body);
.timer off
SELECT name, round(value / 1048576.0, 1) || ' MiB' FROM sqlshield_stats
WHERE name IN ('warm_footprint_bytes', 'heap_peak_bytes', 'code_bytes', 'cold_bytes');
