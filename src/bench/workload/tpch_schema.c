/* tpch_schema.c: TPC-H's tables. Dates are ISO text and money is floating point, as SQLite's users keep them.
 */
#include "bench/workload/tpch.h"

#define REAL " DOUBLE PRECISION"

const struct tpch_table tpch_tables[TPCH_TABLES] = {
    { "region", "itt", "CREATE TABLE region(r_regionkey INTEGER PRIMARY KEY, r_name TEXT, r_comment TEXT)",
      "INSERT INTO region VALUES (?1, ?2, ?3)" },
    { "nation", "itit",
      "CREATE TABLE nation(n_nationkey INTEGER PRIMARY KEY, n_name TEXT, n_regionkey INTEGER, n_comment "
      "TEXT)",
      "INSERT INTO nation VALUES (?1, ?2, ?3, ?4)" },
    { "supplier", "ittitrt",
      "CREATE TABLE supplier(s_suppkey INTEGER PRIMARY KEY, s_name TEXT, s_address TEXT, s_nationkey "
      "INTEGER, "
      "s_phone TEXT, s_acctbal" REAL ", s_comment TEXT)",
      "INSERT INTO supplier VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)" },
    { "customer", "ittitrtt",
      "CREATE TABLE customer(c_custkey INTEGER PRIMARY KEY, c_name TEXT, c_address TEXT, c_nationkey "
      "INTEGER, "
      "c_phone TEXT, c_acctbal" REAL ", c_mktsegment TEXT, c_comment TEXT)",
      "INSERT INTO customer VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)" },
    { "part", "ittttitrt",
      "CREATE TABLE part(p_partkey INTEGER PRIMARY KEY, p_name TEXT, p_mfgr TEXT, p_brand TEXT, p_type TEXT, "
      "p_size INTEGER, p_container TEXT, p_retailprice" REAL ", p_comment TEXT)",
      "INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)" },
    { "partsupp", "iiirt",
      "CREATE TABLE partsupp(ps_partkey INTEGER, ps_suppkey INTEGER, ps_availqty INTEGER, ps_supplycost" REAL
      ", ps_comment TEXT, PRIMARY KEY (ps_partkey, ps_suppkey))",
      "INSERT INTO partsupp VALUES (?1, ?2, ?3, ?4, ?5)" },
    { "orders", "iitrtttit",
      "CREATE TABLE orders(o_orderkey INTEGER PRIMARY KEY, o_custkey INTEGER, o_orderstatus TEXT, "
      "o_totalprice" REAL
      ", o_orderdate TEXT, o_orderpriority TEXT, o_clerk TEXT, o_shippriority INTEGER, o_comment TEXT)",
      "INSERT INTO orders VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)" },
    { "lineitem", "iiiirrrrtttttttt",
      "CREATE TABLE lineitem(l_orderkey INTEGER, l_partkey INTEGER, l_suppkey INTEGER, l_linenumber INTEGER, "
      "l_quantity" REAL ", l_extendedprice" REAL ", l_discount" REAL ", l_tax" REAL ", l_returnflag TEXT, "
      "l_linestatus TEXT, l_shipdate TEXT, l_commitdate TEXT, l_receiptdate TEXT, l_shipinstruct TEXT, "
      "l_shipmode TEXT, l_comment TEXT, PRIMARY KEY (l_orderkey, l_linenumber))",
      "INSERT INTO lineitem VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)" },
};
