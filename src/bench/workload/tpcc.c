/* tpcc.c: the five transactions of clause 2, without keying and think times. A row is changed before it is
 * read, so they are sound at any engine's default isolation. Every date is 1, and the data thus the same in
 * each run. */
#include "bench/workload/tpcc.h"

#include <stdio.h>

#define THIS_CUSTOMER " WHERE C_W_ID = ?1 AND C_D_ID = ?2 AND C_ID = ?3"
#define THIS_ORDER " WHERE O_W_ID = ?1 AND O_D_ID = ?2 AND O_ID = ?3"
#define THESE_LINES " WHERE OL_W_ID = ?1 AND OL_D_ID = ?2 AND OL_O_ID = ?3"

enum {
    /* NURand's C. That for names is 66 from the loader's, within clause 2.1.6.1. */
    NAME_SHIFT = 223,
    CUSTOMER_SHIFT = 259,
    ITEM_SHIFT = 7911,
    NAMESAKES_MAX = 512
};

static const char BEGIN_WRITING[] = "BEGIN IMMEDIATE", COMMIT[] = "COMMIT";

static int home_of(const struct terminal *terminal)
{
    return 1 + terminal->number % terminal->scale.units;
}

/* With only one, that one. */
static int other_warehouse(struct terminal *terminal)
{
    int count = terminal->scale.units;

    return count == 1 ? 1 : 1 + (home_of(terminal) - 1 + roll(&terminal->dice, 1, count - 1)) % count;
}

static int roll_customer(struct terminal *terminal)
{
    return roll_skewed(&terminal->dice, 1023, CUSTOMER_SHIFT, 1, customer_count(terminal->scale));
}

/* Six times in ten it is the middle one of those with some last name. It syncs either way. */
static int find_customer(struct terminal *terminal, int warehouse, int district)
{
    double namesakes[NAMESAKES_MAX];
    struct found found = { .firsts = namesakes, .firsts_capacity = NAMESAKES_MAX };
    char name[LAST_NAME_BYTES];

    if (roll(&terminal->dice, 1, 100) > 60)
        return port_sync(terminal->port) ? 0 : roll_customer(terminal);
    last_name(roll_skewed(&terminal->dice, 255, NAME_SHIFT, 0, last_name_max(terminal->scale)), name);
    SEND(terminal->port, &found,
         "SELECT C_ID FROM CUSTOMER WHERE C_W_ID = ?1 AND C_D_ID = ?2 AND C_LAST = ?3 ORDER BY C_FIRST",
         whole(warehouse), whole(district), words(name));
    return port_sync(terminal->port) || !found.rows ? 0
                                                    : (int)namesakes[(found.rows - 1) / 2 % NAMESAKES_MAX];
}

struct line {
    int item, supplier, quantity;
    struct found article, stock;
};

/* In the order of their stock rows, so that no two orders wait for each other. One order in a hundred ends
 * with an item that does not exist. */
static int roll_lines(struct terminal *terminal, struct line lines[ORDER_LINES_MAX])
{
    struct dice *dice = &terminal->dice;
    int count = roll(dice, 5, ORDER_LINES_MAX), items = item_count(terminal->scale);

    for (int i = 0; i < count; i++) {
        struct line line = { .item = roll_skewed(dice, 8191, ITEM_SHIFT, 1, items) };
        int place = i;

        line.supplier = one_in(dice, 100) ? other_warehouse(terminal) : home_of(terminal);
        line.quantity = roll(dice, 1, 10);
        for (; place && (lines[place - 1].item > line.item ||
                         (lines[place - 1].item == line.item && lines[place - 1].supplier > line.supplier));
             place--)
            lines[place] = lines[place - 1];
        lines[place] = line;
    }
    if (one_in(dice, 100))
        lines[count - 1].item = items + 1;
    return count;
}

static void take_from_stock(struct terminal *terminal, int district, struct line *line)
{
    struct port *port = terminal->port;

    SEND(port, &line->article, "SELECT I_PRICE, I_NAME, I_DATA FROM ITEM WHERE I_ID = ?1", whole(line->item));
    SEND(
        port, NULL,
        "UPDATE STOCK SET S_QUANTITY = S_QUANTITY - ?3 + CASE WHEN S_QUANTITY >= ?3 + 10 THEN 0 ELSE 91 END, "
        "S_YTD = S_YTD + ?3, S_ORDER_CNT = S_ORDER_CNT + 1, S_REMOTE_CNT = S_REMOTE_CNT + ?4 WHERE S_W_ID = "
        "?1 AND S_I_ID = ?2",
        whole(line->supplier), whole(line->item), whole(line->quantity),
        whole(line->supplier != home_of(terminal)));
    SEND(port, &line->stock,
         "SELECT S_QUANTITY, CASE ?3 WHEN 1 THEN S_DIST_01 WHEN 2 THEN S_DIST_02 WHEN 3 THEN S_DIST_03 WHEN "
         "4 THEN S_DIST_04 "
         "WHEN 5 THEN S_DIST_05 WHEN 6 THEN S_DIST_06 WHEN 7 THEN S_DIST_07 WHEN 8 THEN S_DIST_08 WHEN 9 "
         "THEN S_DIST_09 "
         "ELSE S_DIST_10 END, S_DATA FROM STOCK WHERE S_W_ID = ?1 AND S_I_ID = ?2",
         whole(line->supplier), whole(line->item), whole(district));
}

static void enter_order(struct terminal *terminal, int district, int customer, int order,
                        const struct line *lines, int count)
{
    struct value w = whole(home_of(terminal)), d = whole(district), o = whole(order);
    bool is_local = true;

    for (int i = 0; i < count; i++)
        is_local &= lines[i].supplier == home_of(terminal);
    SEND(terminal->port, NULL, "INSERT INTO ORDERS VALUES (?3, ?4, ?2, ?1, 1, NULL, ?5, ?6)", w, d, o,
         whole(customer), whole(count), whole(is_local));
    SEND(terminal->port, NULL, "INSERT INTO NEW_ORDER VALUES (?3, ?2, ?1)", w, d, o);
    for (const struct line *line = lines; line < lines + count; line++) {
        SEND(terminal->port, NULL, "INSERT INTO ORDER_LINE VALUES (?3, ?2, ?1, ?4, ?5, ?6, NULL, ?7, ?8, ?9)",
             w, d, o, whole(line - lines + 1), whole(line->item), whole(line->supplier),
             whole(line->quantity), real(line->quantity * line->article.numbers[0]), words(line->stock.text));
        terminal_note(terminal, &line->stock);
    }
}

static void new_order(struct terminal *terminal)
{
    struct port *port = terminal->port;
    struct line lines[ORDER_LINES_MAX] = { 0 };
    struct found place = { 0 }, buyer = { 0 };
    int district = roll(&terminal->dice, 1, DISTRICTS), customer = roll_customer(terminal),
        count = roll_lines(terminal, lines);
    struct value w = whole(home_of(terminal)), d = whole(district);

    SEND_BARE(port, BEGIN_WRITING);
    SEND(port, NULL, "SELECT W_TAX FROM WAREHOUSE WHERE W_ID = ?1", w);
    SEND(port, NULL, "UPDATE DISTRICT SET D_NEXT_O_ID = D_NEXT_O_ID + 1 WHERE D_W_ID = ?1 AND D_ID = ?2", w,
         d);
    SEND(port, &place, "SELECT D_NEXT_O_ID - 1, D_TAX FROM DISTRICT WHERE D_W_ID = ?1 AND D_ID = ?2", w, d);
    SEND(port, &buyer, "SELECT C_DISCOUNT, C_LAST, C_CREDIT FROM CUSTOMER" THIS_CUSTOMER, w, d,
         whole(customer));
    for (int i = 0; i < count; i++)
        take_from_stock(terminal, district, &lines[i]);
    port_sync(port);
    terminal_note(terminal, &buyer);

    /* Clause 2.4.2.3 has the order entered before the bad item is met. */
    bool is_valid = lines[count - 1].article.rows;

    enter_order(terminal, district, customer, (int)place.numbers[0], lines, count - !is_valid);
    port_ask(port, is_valid ? COMMIT : "ROLLBACK");
    terminal->entries += is_valid;
}

static void payment(struct terminal *terminal)
{
    struct port *port = terminal->port;
    struct found seller = { 0 }, place = { 0 }, payer = { 0 };
    int home = home_of(terminal), district = roll(&terminal->dice, 1, DISTRICTS),
        cents = roll(&terminal->dice, 100, 500000);
    bool is_remote = roll(&terminal->dice, 1, 100) > 85;
    int their_warehouse = is_remote ? other_warehouse(terminal) : home;
    int their_district = is_remote ? roll(&terminal->dice, 1, DISTRICTS) : district;
    struct value w = whole(home), d = whole(district), amount = real(cents / 100.0);
    struct value cw = whole(their_warehouse), cd = whole(their_district);
    char remark[128];

    SEND_BARE(port, BEGIN_WRITING);
    SEND(port, NULL, "UPDATE WAREHOUSE SET W_YTD = W_YTD + ?2 WHERE W_ID = ?1", w, amount);
    SEND(port, &seller,
         "SELECT W_NAME, W_STREET_1, W_STREET_2, W_CITY, W_STATE, W_ZIP FROM WAREHOUSE WHERE W_ID = ?1", w);
    SEND(port, NULL, "UPDATE DISTRICT SET D_YTD = D_YTD + ?3 WHERE D_W_ID = ?1 AND D_ID = ?2", w, d, amount);
    SEND(port, &place,
         "SELECT D_NAME, D_STREET_1, D_STREET_2, D_CITY, D_STATE, D_ZIP FROM DISTRICT WHERE D_W_ID = ?1 AND "
         "D_ID = ?2",
         w, d);

    int customer = find_customer(terminal, their_warehouse, their_district);

    snprintf(remark, sizeof remark, "%d %d %d %d %d %d|", customer, their_district, their_warehouse, district,
             home, cents);
    SEND(port, NULL,
         "UPDATE CUSTOMER SET C_BALANCE = C_BALANCE - ?4, C_YTD_PAYMENT = C_YTD_PAYMENT + ?4, C_PAYMENT_CNT "
         "= C_PAYMENT_CNT + 1, "
         "C_DATA = CASE C_CREDIT WHEN 'BC' THEN substr(?5 || C_DATA, 1, 500) ELSE C_DATA END" THIS_CUSTOMER,
         cw, cd, whole(customer), amount, words(remark));
    SEND(port, &payer,
         "SELECT C_BALANCE, C_CREDIT_LIM, C_DISCOUNT, C_SINCE, C_FIRST, C_MIDDLE, C_LAST, C_STREET_1, "
         "C_STREET_2, C_CITY, C_STATE, "
         "C_ZIP, C_PHONE, C_CREDIT, CASE C_CREDIT WHEN 'BC' THEN substr(C_DATA, 1, 200) END FROM "
         "CUSTOMER" THIS_CUSTOMER,
         cw, cd, whole(customer));
    snprintf(remark, sizeof remark, "%s    %s", seller.text, place.text);
    SEND(port, NULL, "INSERT INTO HISTORY VALUES (?3, ?2, ?1, ?5, ?4, 1, ?6, ?7)", cw, cd, whole(customer), w,
         d, amount, words(remark));
    port_ask(port, COMMIT);
    terminal->entries++;
    terminal_note(terminal, &payer);
}

static void order_status(struct terminal *terminal)
{
    struct port *port = terminal->port;
    struct found order = { 0 }, lines = { 0 };
    int district = roll(&terminal->dice, 1, DISTRICTS);
    struct value w = whole(home_of(terminal)), d = whole(district);

    SEND_BARE(port, "BEGIN");

    struct value c = whole(find_customer(terminal, home_of(terminal), district));

    SEND(port, NULL, "SELECT C_BALANCE, C_FIRST, C_MIDDLE, C_LAST FROM CUSTOMER" THIS_CUSTOMER, w, d, c);
    SEND(port, &order,
         "SELECT O_ID, O_ENTRY_D, O_CARRIER_ID FROM ORDERS WHERE O_W_ID = ?1 AND O_D_ID = ?2 AND O_C_ID = ?3 "
         "ORDER BY O_ID DESC LIMIT 1",
         w, d, c);
    port_sync(port);
    SEND(port, &lines,
         "SELECT OL_I_ID, OL_SUPPLY_W_ID, OL_QUANTITY, OL_AMOUNT, OL_DELIVERY_D FROM ORDER_LINE" THESE_LINES
         " ORDER BY OL_NUMBER",
         w, d, whole((int64_t)order.numbers[0]));
    port_ask(port, COMMIT);
    terminal_note(terminal, &lines);
}

static void delivery(struct terminal *terminal)
{
    struct port *port = terminal->port;
    struct found oldest[DISTRICTS] = { 0 };
    struct value w = whole(home_of(terminal)), carrier = whole(roll(&terminal->dice, 1, 10));

    SEND_BARE(port, BEGIN_WRITING);
    for (int i = 0; i < DISTRICTS; i++)
        SEND(port, &oldest[i],
             "DELETE FROM NEW_ORDER WHERE NO_W_ID = ?1 AND NO_D_ID = ?2 AND NO_O_ID = "
             "(SELECT min(NO_O_ID) FROM NEW_ORDER WHERE NO_W_ID = ?1 AND NO_D_ID = ?2) RETURNING NO_O_ID",
             w, whole(i + 1));
    port_sync(port);
    for (int i = 0; i < DISTRICTS; i++) {
        struct value d = whole(i + 1), o = whole((int64_t)oldest[i].numbers[0]);

        if (!oldest[i].rows)
            continue;
        SEND(port, NULL, "UPDATE ORDERS SET O_CARRIER_ID = ?4" THIS_ORDER, w, d, o, carrier);
        SEND(port, NULL, "UPDATE ORDER_LINE SET OL_DELIVERY_D = 1" THESE_LINES, w, d, o);
        SEND(port, NULL,
             "UPDATE CUSTOMER SET C_BALANCE = C_BALANCE + (SELECT sum(OL_AMOUNT) FROM ORDER_LINE" THESE_LINES
             "), "
             "C_DELIVERY_CNT = C_DELIVERY_CNT + 1 WHERE C_W_ID = ?1 AND C_D_ID = ?2 AND C_ID = (SELECT "
             "O_C_ID FROM ORDERS" THIS_ORDER ")",
             w, d, o);
    }
    port_ask(port, COMMIT);
}

static void stock_level(struct terminal *terminal)
{
    struct found next = { 0 }, low = { 0 };
    struct value w = whole(home_of(terminal)),
                 d = whole(1 + terminal->number / terminal->scale.units % DISTRICTS);
    int threshold = roll(&terminal->dice, 10, 20);

    SEND(terminal->port, &next, "SELECT D_NEXT_O_ID FROM DISTRICT WHERE D_W_ID = ?1 AND D_ID = ?2", w, d);
    port_sync(terminal->port);
    SEND(terminal->port, &low,
         "SELECT count(DISTINCT S_I_ID) FROM ORDER_LINE CROSS JOIN STOCK WHERE OL_W_ID = ?1 AND OL_D_ID = ?2 "
         "AND "
         "OL_O_ID >= ?3 - 20 AND OL_O_ID < ?3 AND S_W_ID = ?1 AND S_I_ID = OL_I_ID AND S_QUANTITY < ?4",
         w, d, whole((int64_t)next.numbers[0]), whole(threshold));
    port_sync(terminal->port);
    terminal_note(terminal, &low);
}

/* The mix of clause 5.2.3, in percent. */
static const struct transaction mix[] = {
    [KIND_NEW_ORDER] = { 45, new_order },
    { 43, payment },
    { 4, order_status },
    { 4, delivery },
    { 4, stock_level },
};

const struct oltp tpcc = {
    tpcc_load,
    mix,
    tpcc_conditions,
    "SELECT (SELECT sum(C_BALANCE) FROM CUSTOMER), (SELECT sum(S_QUANTITY + S_YTD) FROM STOCK), "
    "(SELECT count(*) FROM ORDER_LINE), (SELECT sum(O_CARRIER_ID) FROM ORDERS)",
    .tally = "SELECT (SELECT count(*) FROM ORDERS) + (SELECT count(*) FROM HISTORY)",
    .vacuum =
        "VACUUM (FREEZE) WAREHOUSE, DISTRICT, ITEM, CUSTOMER, HISTORY, STOCK, ORDERS, NEW_ORDER, ORDER_LINE",
};
