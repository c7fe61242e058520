/* tpcc_load.c: the tables of clause 1.3, filled as clause 4.3 says. */
#include <stdio.h>
#include <string.h>

#include "bench/workload/tpcc.h"

#define MONEY " DOUBLE PRECISION"
#define ADDRESS(prefix)                                                                                      \
    prefix "_STREET_1 TEXT, " prefix "_STREET_2 TEXT, " prefix "_CITY TEXT, " prefix "_STATE TEXT, " prefix  \
           "_ZIP TEXT"
#define ADDRESS_VALUES(address)                                                                              \
    words((address).lines[0]), words((address).lines[1]), words((address).lines[2]), words((address).state), \
        words((address).zip)

enum {
    SMALL_SHARE = 20,
    LOAD_NAME_SHIFT = 157
};

static const char *const schema[] = {
    "CREATE TABLE WAREHOUSE(W_ID INTEGER PRIMARY KEY, W_NAME TEXT, " ADDRESS("W") ", W_TAX" MONEY
                                                                                  ", W_YTD" MONEY ")",
    "CREATE TABLE DISTRICT(D_ID INTEGER, D_W_ID INTEGER, D_NAME TEXT, " ADDRESS(
        "D") ", D_TAX" MONEY ", D_YTD" MONEY
             ", D_NEXT_O_ID INTEGER, PRIMARY KEY (D_W_ID, D_ID)) WITHOUT ROWID",
    "CREATE TABLE ITEM(I_ID INTEGER PRIMARY KEY, I_IM_ID INTEGER, I_NAME TEXT, I_PRICE" MONEY
    ", I_DATA TEXT)",
    "CREATE TABLE CUSTOMER(C_ID INTEGER, C_D_ID INTEGER, C_W_ID INTEGER, C_FIRST TEXT, C_MIDDLE TEXT, C_LAST "
    "TEXT, " ADDRESS("C") ", C_PHONE TEXT, C_SINCE INTEGER, C_CREDIT TEXT, C_CREDIT_LIM" MONEY
                          ", C_DISCOUNT" MONEY ", C_BALANCE" MONEY ", C_YTD_PAYMENT" MONEY
                          ", C_PAYMENT_CNT INTEGER, C_DELIVERY_CNT INTEGER, C_DATA TEXT, PRIMARY KEY "
                          "(C_W_ID, C_D_ID, C_ID))",
    "CREATE TABLE HISTORY(H_C_ID INTEGER, H_C_D_ID INTEGER, H_C_W_ID INTEGER, H_D_ID INTEGER, H_W_ID "
    "INTEGER, "
    "H_DATE INTEGER, H_AMOUNT" MONEY ", H_DATA TEXT)",
    "CREATE TABLE STOCK(S_I_ID INTEGER, S_W_ID INTEGER, S_QUANTITY INTEGER, S_DIST_01 TEXT, S_DIST_02 TEXT, "
    "S_DIST_03 TEXT, S_DIST_04 TEXT, S_DIST_05 TEXT, S_DIST_06 TEXT, S_DIST_07 TEXT, S_DIST_08 TEXT, "
    "S_DIST_09 TEXT, "
    "S_DIST_10 TEXT, S_YTD INTEGER, S_ORDER_CNT INTEGER, S_REMOTE_CNT INTEGER, S_DATA TEXT, PRIMARY KEY "
    "(S_W_ID, S_I_ID))",
    "CREATE TABLE ORDERS(O_ID INTEGER, O_C_ID INTEGER, O_D_ID INTEGER, O_W_ID INTEGER, O_ENTRY_D INTEGER, "
    "O_CARRIER_ID INTEGER, O_OL_CNT INTEGER, O_ALL_LOCAL INTEGER, PRIMARY KEY (O_W_ID, O_D_ID, O_ID)) "
    "WITHOUT ROWID",
    "CREATE TABLE NEW_ORDER(NO_O_ID INTEGER, NO_D_ID INTEGER, NO_W_ID INTEGER, PRIMARY KEY (NO_W_ID, "
    "NO_D_ID, NO_O_ID)) "
    "WITHOUT ROWID",
    "CREATE TABLE ORDER_LINE(OL_O_ID INTEGER, OL_D_ID INTEGER, OL_W_ID INTEGER, OL_NUMBER INTEGER, OL_I_ID "
    "INTEGER, "
    "OL_SUPPLY_W_ID INTEGER, OL_DELIVERY_D INTEGER, OL_QUANTITY INTEGER, OL_AMOUNT" MONEY
    ", OL_DIST_INFO TEXT, "
    "PRIMARY KEY (OL_W_ID, OL_D_ID, OL_O_ID, OL_NUMBER)) WITHOUT ROWID",
    "CREATE INDEX CUSTOMER_BY_NAME ON CUSTOMER(C_W_ID, C_D_ID, C_LAST, C_FIRST)",
    "CREATE INDEX ORDERS_BY_CUSTOMER ON ORDERS(O_W_ID, O_D_ID, O_C_ID, O_ID)",
};

int item_count(struct scale scale)
{
    return 100000 / (scale.is_small ? SMALL_SHARE : 1);
}

int customer_count(struct scale scale)
{
    return 3000 / (scale.is_small ? SMALL_SHARE : 1);
}

int last_name_max(struct scale scale)
{
    return customer_count(scale) / 3 - 1;
}

char *last_name(int number, char name[LAST_NAME_BYTES])
{
    static const char *const syllables[] = { "BAR", "OUGHT", "ABLE",  "PRI",   "PRES",
                                             "ESE", "ANTI",  "CALLY", "ATION", "EING" };

    snprintf(name, LAST_NAME_BYTES, "%s%s%s", syllables[number / 100], syllables[number / 10 % 10],
             syllables[number % 10]);
    return name;
}

static char *letters(struct dice *dice, char *text, int least, int most)
{
    return roll_text(dice, text, least, most, 'a', 'z');
}

static char *item_data(struct dice *dice, char text[51])
{
    static const char mark[] = { 'O', 'R', 'I', 'G', 'I', 'N', 'A', 'L' };
    int size = (int)strlen(letters(dice, text, 26, 50));

    if (one_in(dice, 10))
        memcpy(text + roll(dice, 0, size - (int)sizeof mark), mark, sizeof mark);
    return text;
}

/* With the name and the tax of a warehouse or a district. */
struct address {
    char name[11], lines[3][21], state[3], zip[10];
    double tax;
};

static struct address roll_address(struct dice *dice)
{
    struct address address = { .tax = roll(dice, 0, 2000) / 1e4 };

    letters(dice, address.name, 6, 10);
    for (size_t i = 0; i < COUNT_OF(address.lines); i++)
        letters(dice, address.lines[i], 10, 20);
    letters(dice, address.state, 2, 2);
    memcpy(roll_text(dice, address.zip, 4, 4, '0', '9') + 4, "11111", 6);
    return address;
}

static void load_item(struct terminal *terminal, int item)
{
    struct dice *dice = &terminal->dice;
    int image = roll(dice, 1, 10000), cents = roll(dice, 100, 10000);
    char name[25], data[51];

    letters(dice, name, 14, 24);
    item_data(dice, data);
    SEND(terminal->port, NULL, "INSERT INTO ITEM VALUES (?1, ?2, ?3, ?4, ?5)", whole(item), whole(image),
         words(name), real(cents / 100.0), words(data));
}

static void load_stock(struct terminal *terminal, int warehouse, int item)
{
    struct value row[4 + DISTRICTS] = { whole(item), whole(warehouse),
                                        whole(roll(&terminal->dice, 10, 100)) };
    char information[DISTRICTS][25], data[51];

    for (size_t i = 0; i < DISTRICTS; i++)
        row[3 + i] = words(letters(&terminal->dice, information[i], 24, 24));
    row[3 + DISTRICTS] = words(item_data(&terminal->dice, data));
    port_send(
        terminal->port,
        "INSERT INTO STOCK VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, 0, 0, 0, ?14)",
        NULL, row, COUNT_OF(row));
}

static void load_customer(struct terminal *terminal, int warehouse, int district, int customer)
{
    struct dice *dice = &terminal->dice;
    struct address address = roll_address(dice);
    int most = last_name_max(terminal->scale), discount = roll(dice, 0, 5000);
    bool has_bad_credit = one_in(dice, 10);
    char first[17], last[LAST_NAME_BYTES], phone[17], data[501], remark[25];

    last_name(customer <= most + 1 ? customer - 1 : roll_skewed(dice, 255, LOAD_NAME_SHIFT, 0, most), last);
    letters(dice, first, 8, 16);
    roll_text(dice, phone, 16, 16, '0', '9');
    letters(dice, data, 300, 500);
    letters(dice, remark, 12, 24);
    SEND(terminal->port, NULL,
         "INSERT INTO CUSTOMER VALUES (?1, ?2, ?3, ?4, 'OE', ?5, ?6, ?7, ?8, ?9, ?10, ?11, 1, ?12, 50000, "
         "?13, -10, 10, 1, 0, ?14)",
         whole(customer), whole(district), whole(warehouse), words(first), words(last),
         ADDRESS_VALUES(address), words(phone), words(has_bad_credit ? "BC" : "GC"), real(discount / 1e4),
         words(data));
    SEND(terminal->port, NULL, "INSERT INTO HISTORY VALUES (?1, ?2, ?3, ?2, ?3, 1, 10, ?4)", whole(customer),
         whole(district), whole(warehouse), words(remark));
}

/* The last 30% are still to be delivered. */
static void load_order(struct terminal *terminal, int warehouse, int district, int order, int customer)
{
    struct dice *dice = &terminal->dice;
    bool is_new = order > customer_count(terminal->scale) * 7 / 10;
    int lines = roll(dice, 5, ORDER_LINES_MAX), carrier = is_new ? 0 : roll(dice, 1, 10);

    SEND(terminal->port, NULL, "INSERT INTO ORDERS VALUES (?1, ?2, ?3, ?4, 1, nullif(?5, 0), ?6, 1)",
         whole(order), whole(customer), whole(district), whole(warehouse), whole(carrier), whole(lines));
    if (is_new)
        SEND(terminal->port, NULL, "INSERT INTO NEW_ORDER VALUES (?1, ?2, ?3)", whole(order), whole(district),
             whole(warehouse));
    for (int line = 1; line <= lines && terminal_pace(terminal); line++) {
        int item = roll(dice, 1, item_count(terminal->scale)), cents = is_new ? roll(dice, 1, 999999) : 0;
        char information[25];

        letters(dice, information, 24, 24);
        SEND(terminal->port, NULL,
             "INSERT INTO ORDER_LINE VALUES (?1, ?2, ?3, ?4, ?5, ?3, nullif(?6, 0), 5, ?7, ?8)", whole(order),
             whole(district), whole(warehouse), whole(line), whole(item), whole(!is_new), real(cents / 100.0),
             words(information));
    }
}

static void load_district(struct terminal *terminal, int warehouse, int district)
{
    struct address address = roll_address(&terminal->dice);
    int count = customer_count(terminal->scale), buyers[3000];

    SEND(terminal->port, NULL, "INSERT INTO DISTRICT VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
         whole(district), whole(warehouse), words(address.name), ADDRESS_VALUES(address), real(address.tax),
         real(10.0 * count), whole(count + 1));
    for (int i = 0; i < count; i++) {
        int place = roll(&terminal->dice, 0, i);

        buyers[i] = place == i ? 0 : buyers[place];
        buyers[place] = i + 1;
    }
    for (int customer = 1; customer <= count && terminal_pace(terminal); customer++)
        load_customer(terminal, warehouse, district, customer);
    for (int i = 0; i < count; i++)
        load_order(terminal, warehouse, district, i + 1, buyers[i]);
}

static void load_warehouse(struct terminal *terminal, int warehouse)
{
    struct address address = roll_address(&terminal->dice);

    SEND(terminal->port, NULL, "INSERT INTO WAREHOUSE VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
         whole(warehouse), words(address.name), ADDRESS_VALUES(address), real(address.tax),
         real(10.0 * DISTRICTS * customer_count(terminal->scale)));
    for (int item = 1; item <= item_count(terminal->scale) && terminal_pace(terminal); item++)
        load_stock(terminal, warehouse, item);
    for (int district = 1; district <= DISTRICTS; district++)
        load_district(terminal, warehouse, district);
}

void tpcc_load(struct terminal *terminal)
{
    SEND_BARE(terminal->port, "BEGIN IMMEDIATE");
    for (size_t i = 0; i < COUNT_OF(schema); i++)
        SEND_BARE(terminal->port, schema[i]);
    for (int item = 1; item <= item_count(terminal->scale) && terminal_pace(terminal); item++)
        load_item(terminal, item);
    for (int warehouse = 1; warehouse <= terminal->scale.units && terminal_pace(terminal); warehouse++)
        load_warehouse(terminal, warehouse);
    SEND_BARE(terminal->port, "COMMIT");
    port_ask(terminal->port, "ANALYZE");
}
