/* tpch_queries.c: TPC-H's 22 questions, in the SQL that SQLite and PostgreSQL share. CROSS JOIN fixes the
 * order of SQLite's loops, where it would otherwise reach every line item through an index. */
#include "bench/workload/tpch.h"

#define NET "l_extendedprice * (1 - l_discount)"
#define IN_1994(date) date " >= '1994-01-01' AND " date " < '1995-01-01'"
#define AREA_CODE "substr(c_phone, 1, 2)"

/* clang-format off */
const char *const tpch_queries[TPCH_QUERIES] = {
    /* 1: a summary of what has been shipped */
    "SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum(" NET "),"
    " sum(" NET " * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)"
    " FROM lineitem WHERE l_shipdate <= '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2",

    /* 2: the cheapest European supplier of each of some parts */
    "SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment"
    " FROM part JOIN partsupp ON ps_partkey = p_partkey JOIN supplier ON s_suppkey = ps_suppkey"
    " JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey"
    " WHERE p_size = 15 AND p_type LIKE '%BRASS' AND r_name = 'EUROPE' AND ps_supplycost ="
    " (SELECT min(ps_supplycost) FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey"
    "  JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey"
    "  WHERE ps_partkey = p_partkey AND r_name = 'EUROPE')"
    " ORDER BY 1 DESC, 3, 2, 4 LIMIT 100",

    /* 3: the most valuable orders not yet shipped */
    "SELECT l_orderkey, sum(" NET "), o_orderdate, o_shippriority"
    " FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey"
    " WHERE c_mktsegment = 'BUILDING' AND o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'"
    " GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10",

    /* 4: a quarter's late orders, by priority */
    "SELECT o_orderpriority, count(*) FROM orders"
    " WHERE o_orderdate >= '1993-07-01' AND o_orderdate < '1993-10-01'"
    " AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey AND l_receiptdate > l_commitdate)"
    " GROUP BY 1 ORDER BY 1",

    /* 5: revenue within each Asian nation */
    "SELECT n_name, sum(" NET ")"
    " FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey"
    " JOIN supplier ON s_suppkey = l_suppkey AND s_nationkey = c_nationkey"
    " JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey"
    " WHERE r_name = 'ASIA' AND " IN_1994("o_orderdate") " GROUP BY 1 ORDER BY 2 DESC",

    /* 6: what some discounts cost */
    "SELECT sum(l_extendedprice * l_discount) FROM lineitem"
    " WHERE " IN_1994("l_shipdate") " AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24",

    /* 7: trade between two nations */
    "SELECT seller.n_name, buyer.n_name, substr(l_shipdate, 1, 4), sum(" NET ")"
    " FROM supplier JOIN lineitem ON l_suppkey = s_suppkey JOIN orders ON o_orderkey = l_orderkey"
    " JOIN customer ON c_custkey = o_custkey JOIN nation seller ON seller.n_nationkey = s_nationkey"
    " JOIN nation buyer ON buyer.n_nationkey = c_nationkey"
    " WHERE seller.n_name IN ('FRANCE', 'GERMANY') AND buyer.n_name IN ('FRANCE', 'GERMANY')"
    " AND seller.n_name <> buyer.n_name AND l_shipdate BETWEEN '1995-01-01' AND '1996-12-31'"
    " GROUP BY 1, 2, 3 ORDER BY 1, 2, 3",

    /* 8: Brazil's share of a market */
    "SELECT substr(o_orderdate, 1, 4),"
    " sum(CASE seller.n_name WHEN 'BRAZIL' THEN " NET " ELSE 0 END) / sum(" NET ")"
    " FROM part JOIN lineitem ON l_partkey = p_partkey JOIN supplier ON s_suppkey = l_suppkey"
    " JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey"
    " JOIN nation buyer ON buyer.n_nationkey = c_nationkey JOIN region ON r_regionkey = buyer.n_regionkey"
    " JOIN nation seller ON seller.n_nationkey = s_nationkey"
    " WHERE r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL'"
    " AND o_orderdate BETWEEN '1995-01-01' AND '1996-12-31' GROUP BY 1 ORDER BY 1",

    /* 9: profit on green parts, by nation and year */
    "SELECT n_name, substr(o_orderdate, 1, 4), sum(" NET " - ps_supplycost * l_quantity)"
    " FROM part JOIN lineitem ON l_partkey = p_partkey JOIN supplier ON s_suppkey = l_suppkey"
    " JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey"
    " JOIN orders ON o_orderkey = l_orderkey JOIN nation ON n_nationkey = s_nationkey"
    " WHERE p_name LIKE '%green%' GROUP BY 1, 2 ORDER BY 1, 2 DESC",

    /* 10: the customers who returned the most */
    "SELECT c_custkey, c_name, sum(" NET "), c_acctbal, n_name, c_address, c_phone, c_comment"
    " FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey"
    " JOIN nation ON n_nationkey = c_nationkey"
    " WHERE o_orderdate >= '1993-10-01' AND o_orderdate < '1994-01-01' AND l_returnflag = 'R'"
    " GROUP BY 1, 2, 4, 5, 6, 7, 8 ORDER BY 3 DESC LIMIT 20",

    /* 11: the parts that hold much of Germany's stock. The share is 0.0001 over the scale. */
    "WITH stock AS (SELECT ps_partkey, ps_supplycost * ps_availqty AS worth"
    "  FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey"
    "  WHERE n_name = 'GERMANY')"
    " SELECT ps_partkey, sum(worth) FROM stock GROUP BY 1"
    " HAVING sum(worth) > (SELECT sum(worth) FROM stock) / (SELECT count(*) FROM supplier) ORDER BY 2 DESC",

    /* 12: whether cheap shipping delays urgent orders */
    "SELECT l_shipmode, count(*) FILTER (WHERE o_orderpriority IN ('1-URGENT', '2-HIGH')),"
    " count(*) FILTER (WHERE o_orderpriority NOT IN ('1-URGENT', '2-HIGH'))"
    " FROM orders JOIN lineitem ON l_orderkey = o_orderkey"
    " WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_shipdate < l_commitdate AND l_commitdate < l_receiptdate"
    " AND " IN_1994("l_receiptdate") " GROUP BY 1 ORDER BY 1",

    /* 13: customers by their number of orders */
    "SELECT placed, count(*) FROM (SELECT count(o_orderkey) AS placed FROM customer"
    "  LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%special%requests%'"
    "  GROUP BY c_custkey) AS each_customer"
    " GROUP BY 1 ORDER BY 2 DESC, 1 DESC",

    /* 14: a promotion's share of a month */
    "SELECT 100 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN " NET " ELSE 0 END) / sum(" NET ")"
    " FROM lineitem CROSS JOIN part"
    " WHERE p_partkey = l_partkey AND l_shipdate >= '1995-09-01' AND l_shipdate < '1995-10-01'",

    /* 15: a quarter's best supplier */
    "WITH sales AS (SELECT l_suppkey, sum(" NET ") AS revenue FROM lineitem"
    "  WHERE l_shipdate >= '1996-01-01' AND l_shipdate < '1996-04-01' GROUP BY 1)"
    " SELECT s_suppkey, s_name, s_address, s_phone, revenue FROM supplier JOIN sales ON l_suppkey = s_suppkey"
    " WHERE revenue = (SELECT max(revenue) FROM sales) ORDER BY 1",

    /* 16: how many suppliers without complaints offer each kind of part */
    "SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey)"
    " FROM part JOIN partsupp ON ps_partkey = p_partkey"
    " WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%'"
    " AND p_size IN (3, 9, 14, 19, 23, 36, 45, 49)"
    " AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')"
    " GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3",

    /* 17: a year's revenue from small orders */
    "SELECT sum(l_extendedprice) / 7 FROM part JOIN lineitem ON l_partkey = p_partkey"
    " WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'"
    " AND l_quantity < (SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)",

    /* 18: very large orders */
    "SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)"
    " FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey"
    " WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)"
    " GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4 LIMIT 100",

    /* 19: revenue from three kinds of part, sent by air and delivered in person */
    "SELECT sum(" NET ") FROM lineitem CROSS JOIN part WHERE p_partkey = l_partkey"
    " AND l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND ("
    " p_brand = 'Brand#12' AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')"
    "  AND p_size BETWEEN 1 AND 5 AND l_quantity BETWEEN 1 AND 11"
    " OR p_brand = 'Brand#23' AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')"
    "  AND p_size BETWEEN 1 AND 10 AND l_quantity BETWEEN 10 AND 20"
    " OR p_brand = 'Brand#34' AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')"
    "  AND p_size BETWEEN 1 AND 15 AND l_quantity BETWEEN 20 AND 30)",

    /* 20: Canadian suppliers with too many forest parts */
    "SELECT s_name, s_address FROM supplier JOIN nation ON n_nationkey = s_nationkey"
    " WHERE n_name = 'CANADA' AND s_suppkey IN (SELECT ps_suppkey FROM partsupp"
    "  WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')"
    "  AND ps_availqty > (SELECT sum(l_quantity) / 2 FROM lineitem"
    "   WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey AND " IN_1994("l_shipdate") "))"
    " ORDER BY 1",

    /* 21: Saudi suppliers who alone kept an order waiting */
    "SELECT s_name, count(*)"
    " FROM supplier JOIN lineitem late ON late.l_suppkey = s_suppkey"
    " JOIN orders ON o_orderkey = late.l_orderkey JOIN nation ON n_nationkey = s_nationkey"
    " WHERE n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F' AND late.l_receiptdate > late.l_commitdate"
    " AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = late.l_orderkey AND l_suppkey <> late.l_suppkey)"
    " AND NOT EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = late.l_orderkey"
    "  AND l_suppkey <> late.l_suppkey AND l_receiptdate > l_commitdate)"
    " GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100",

    /* 22: well-off customers who have never ordered */
    "SELECT " AREA_CODE ", count(*), sum(c_acctbal) FROM customer"
    " WHERE " AREA_CODE " IN ('13', '17', '18', '23', '29', '30', '31')"
    " AND c_acctbal > (SELECT avg(c_acctbal) FROM customer"
    "  WHERE c_acctbal > 0 AND " AREA_CODE " IN ('13', '17', '18', '23', '29', '30', '31'))"
    " AND NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey) GROUP BY 1 ORDER BY 1",
};
/* clang-format on */
