/* tpcc_conditions.c: the twelve consistency conditions of clause 3.3.2. Sums of money may be half a cent
 * apart. */
#include "bench/workload/tpcc.h"

#define ORDERS_HERE " FROM ORDERS WHERE O_W_ID = D_W_ID AND O_D_ID = D_ID)"
#define NEW_ORDERS_HERE " FROM NEW_ORDER WHERE NO_W_ID = D_W_ID AND NO_D_ID = D_ID)"
#define LINES_OF_ORDER " FROM ORDER_LINE WHERE OL_W_ID = O_W_ID AND OL_D_ID = O_D_ID AND OL_O_ID = O_ID"
#define DELIVERED_TO_CUSTOMER                                                                                \
    "(SELECT coalesce(sum((SELECT sum(OL_AMOUNT)" LINES_OF_ORDER " AND OL_DELIVERY_D IS NOT NULL)), 0) "     \
    "FROM ORDERS WHERE O_W_ID = C_W_ID AND O_D_ID = C_D_ID AND O_C_ID = C_ID)"

const struct condition tpcc_conditions[] = {
    { "a warehouse's takings are its districts' (1)",
      "SELECT count(*) FROM WAREHOUSE WHERE abs(W_YTD - (SELECT sum(D_YTD) FROM DISTRICT WHERE D_W_ID = "
      "W_ID)) > 0.005" },
    { "a district's next order follows its last order and its last new one (2)",
      "SELECT count(*) FROM DISTRICT WHERE D_NEXT_O_ID - 1 != (SELECT max(O_ID)" ORDERS_HERE
      " OR D_NEXT_O_ID - 1 != (SELECT max(NO_O_ID)" NEW_ORDERS_HERE },
    { "a district's new orders have no gap (3)",
      "SELECT count(*) FROM DISTRICT WHERE 0 != (SELECT max(NO_O_ID) - min(NO_O_ID) + 1 - "
      "count(*)" NEW_ORDERS_HERE },
    { "a district has the lines that its orders count (4)",
      "SELECT count(*) FROM DISTRICT WHERE (SELECT sum(O_OL_CNT)" ORDERS_HERE
      " != (SELECT count(*) FROM ORDER_LINE WHERE OL_W_ID = D_W_ID AND OL_D_ID = D_ID)" },
    { "an order lacks a carrier just if it is new (5)",
      "SELECT count(*) FROM ORDERS LEFT JOIN NEW_ORDER ON NO_W_ID = O_W_ID AND NO_D_ID = O_D_ID AND NO_O_ID "
      "= O_ID "
      "WHERE (O_CARRIER_ID IS NULL) = (NO_O_ID IS NULL)" },
    { "an order has the lines that it counts (6)",
      "SELECT count(*) FROM ORDERS WHERE O_OL_CNT != (SELECT count(*)" LINES_OF_ORDER ")" },
    { "a line lacks a delivery just if its order lacks a carrier (7)",
      "SELECT count(*) FROM ORDERS JOIN ORDER_LINE ON OL_W_ID = O_W_ID AND OL_D_ID = O_D_ID AND OL_O_ID = "
      "O_ID "
      "WHERE (O_CARRIER_ID IS NULL) != (OL_DELIVERY_D IS NULL)" },
    { "a warehouse's takings are its payments (8)", "SELECT count(*) FROM WAREHOUSE JOIN (SELECT H_W_ID, "
                                                    "sum(H_AMOUNT) AS PAID FROM HISTORY GROUP BY 1) AS H "
                                                    "ON H_W_ID = W_ID WHERE abs(W_YTD - PAID) > 0.005" },
    { "a district's takings are its payments (9)",
      "SELECT count(*) FROM DISTRICT JOIN (SELECT H_W_ID, H_D_ID, sum(H_AMOUNT) AS PAID FROM HISTORY GROUP "
      "BY 1, 2) AS H "
      "ON H_W_ID = D_W_ID AND H_D_ID = D_ID WHERE abs(D_YTD - PAID) > 0.005" },
    { "a customer's balance is deliveries less payments (10)",
      "SELECT count(*) FROM CUSTOMER JOIN (SELECT H_C_W_ID, H_C_D_ID, H_C_ID, sum(H_AMOUNT) AS PAID FROM "
      "HISTORY "
      "GROUP BY 1, 2, 3) AS H ON H_C_W_ID = C_W_ID AND H_C_D_ID = C_D_ID AND H_C_ID = C_ID "
      "WHERE abs(C_BALANCE + PAID - " DELIVERED_TO_CUSTOMER ") > 0.005" },
    /* The specification's constant holds only until the first delivery, so the deliveries are added to it. */
    { "a district's delivered orders are those of the load and those that its customers count (11)",
      "SELECT count(*) FROM DISTRICT WHERE (SELECT count(*)" ORDERS_HERE " - (SELECT count(*)" NEW_ORDERS_HERE
      " != (SELECT count(*) * 7 / 10 + sum(C_DELIVERY_CNT) FROM CUSTOMER WHERE C_W_ID = D_W_ID AND C_D_ID = "
      "D_ID)" },
    { "a customer's balance and payments add up to the deliveries (12)",
      "SELECT count(*) FROM CUSTOMER WHERE abs(C_BALANCE + C_YTD_PAYMENT - " DELIVERED_TO_CUSTOMER
      ") > 0.005" },
    { NULL, NULL },
};
