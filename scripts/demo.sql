.bail on
.mode box
.print
.print 'Generating 400,000 made-up hospital visits, several times what the 8 MiB warm store holds...'
CREATE TABLE ward(id INTEGER PRIMARY KEY, name TEXT NOT NULL, daily_rate REAL NOT NULL);
INSERT INTO ward(name, daily_rate) VALUES
    ('Cardiology', 910), ('Maternity', 540), ('Neurology', 860), ('Oncology', 1240), ('Orthopaedics', 680);

CREATE TABLE visit(
    id INTEGER PRIMARY KEY,
    patient TEXT NOT NULL,
    ward INTEGER NOT NULL REFERENCES ward,
    admitted TEXT NOT NULL,
    nights INTEGER NOT NULL,
    note TEXT NOT NULL
);
INSERT INTO visit
SELECT value, printf('P%06d', dice % 90001), 1 + dice % 5, date('2022-01-01', (dice / 5 % 1096) || ' days'),
       1 + dice / 7 % (3 + dice % 5 * 2) + (dice % 97 = 0) * 20,
       'Seen on admission; chart ' || hex(sha3(value, 224))
FROM (SELECT value, (value * value * 48271 + value * 16807) % 2147483647 AS dice FROM generate_series(1, 400000));
CREATE INDEX visit_by_patient ON visit(patient);

.timer on
.print
.print 'Stays and cost by ward. Each page is decrypted and checked on its way in:'
SELECT ward.name AS ward, count(*) AS visits, median(nights) AS median_nights,
       round(stddev(nights), 1) AS stddev_nights, printf('%,d', sum(nights * daily_rate)) AS cost
FROM visit JOIN ward ON ward.id = visit.ward GROUP BY 1;

.print
.print 'One patient, through the index:'
SELECT admitted, ward.name AS ward, nights FROM visit JOIN ward ON ward.id = visit.ward
WHERE patient = 'P004711' ORDER BY admitted;
.timer off

.print
.print 'Where the data is. Warm pages are in trusted memory, and cold ones are sealed outside it:'
SELECT name, CASE WHEN name LIKE '%bytes' THEN printf('%.1f MiB', value / 1048576.0) ELSE value END AS value
FROM sqlshield_stats
WHERE name IN ('backend', 'vme_mode', 'warm_bytes', 'cold_bytes', 'heap_peak_bytes', 'pages_sealed', 'pages_unsealed');
.bail off
