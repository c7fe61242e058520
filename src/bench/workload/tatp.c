/* tatp.c: the Telecom Application Transaction Processing benchmark: a register of subscribers, 80% of whose
 * short transactions only read. Some find no row, by design. */
#include <stdio.h>

#include "bench/workload/oltp.h"

#define TEN(name)                                                                                            \
    name "1 INTEGER, " name "2 INTEGER, " name "3 INTEGER, " name "4 INTEGER, " name "5 INTEGER, " name      \
         "6 INTEGER, " name "7 INTEGER, " name "8 INTEGER, " name "9 INTEGER, " name "10 INTEGER, "
#define BY_NUMBER "(SELECT s_id FROM subscriber WHERE sub_nbr = ?1)"

enum {
    TYPES = 4,
    START_TIMES = 3,
    HOURS_APART = 8,
    LOCATION_MAX = INT32_MAX - 1
};

static const char *const schema[] = {
    "CREATE TABLE subscriber(s_id INTEGER PRIMARY KEY, sub_nbr TEXT UNIQUE, " TEN("bit_") TEN("hex_")
        TEN("byte2_") "msc_location INTEGER, vlr_location INTEGER)",
    "CREATE TABLE access_info(s_id INTEGER, ai_type INTEGER, data1 INTEGER, data2 INTEGER, data3 TEXT, data4 "
    "TEXT, "
    "PRIMARY KEY (s_id, ai_type)) WITHOUT ROWID",
    "CREATE TABLE special_facility(s_id INTEGER, sf_type INTEGER, is_active INTEGER, error_cntrl INTEGER, "
    "data_a INTEGER, data_b TEXT, PRIMARY KEY (s_id, sf_type)) WITHOUT ROWID",
    "CREATE TABLE call_forwarding(s_id INTEGER, sf_type INTEGER, start_time INTEGER, end_time INTEGER, "
    "numberx TEXT, "
    "PRIMARY KEY (s_id, sf_type, start_time)) WITHOUT ROWID",
};

struct number {
    char digits[16];
};

static struct number number_of(int subscriber)
{
    struct number number;

    snprintf(number.digits, sizeof number.digits, "%015d", subscriber);
    return number;
}

/* Whether the next of `left` choices is taken, so that `*wanted` of them are. */
static bool is_taken(struct dice *dice, int *wanted, int left)
{
    bool taken = roll(dice, 1, left) <= *wanted;

    *wanted -= taken;
    return taken;
}

static void load_subscriber(struct terminal *terminal, int subscriber)
{
    static const int most[] = { 1, 15, 255, LOCATION_MAX };
    struct number number = number_of(subscriber);
    struct value row[34] = { whole(subscriber), words(number.digits) };

    for (size_t i = 2; i < COUNT_OF(row); i++)
        row[i] = whole(roll(&terminal->dice, 0, most[(i - 2) / 10]));
    port_send(terminal->port,
              "INSERT INTO subscriber VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, "
              "?15, ?16, ?17, "
              "?18, ?19, ?20, ?21, ?22, ?23, ?24, ?25, ?26, ?27, ?28, ?29, ?30, ?31, ?32, ?33, ?34)",
              NULL, row, COUNT_OF(row));
}

static void load_access(struct terminal *terminal, int subscriber, int type)
{
    struct dice *dice = &terminal->dice;
    int first = roll(dice, 0, 255), second = roll(dice, 0, 255);
    char third[4], fourth[6];

    roll_text(dice, third, 3, 3, 'A', 'Z');
    roll_text(dice, fourth, 5, 5, 'A', 'Z');
    SEND(terminal->port, NULL, "INSERT INTO access_info VALUES (?1, ?2, ?3, ?4, ?5, ?6)", whole(subscriber),
         whole(type), whole(first), whole(second), words(third), words(fourth));
}

static void load_facility(struct terminal *terminal, int subscriber, int type)
{
    struct dice *dice = &terminal->dice;
    int is_active = roll(dice, 1, 100) <= 85, control = roll(dice, 0, 255), data = roll(dice, 0, 255);
    int wanted = roll(dice, 0, START_TIMES);
    char text[16];

    roll_text(dice, text, 5, 5, 'A', 'Z');
    SEND(terminal->port, NULL, "INSERT INTO special_facility VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
         whole(subscriber), whole(type), whole(is_active), whole(control), whole(data), words(text));
    for (int i = 0; i < START_TIMES; i++) {
        int start = i * HOURS_APART, end = start + roll(dice, 1, HOURS_APART);

        roll_text(dice, text, 15, 15, '0', '9');
        if (is_taken(dice, &wanted, START_TIMES - i))
            SEND(terminal->port, NULL, "INSERT INTO call_forwarding VALUES (?1, ?2, ?3, ?4, ?5)",
                 whole(subscriber), whole(type), whole(start), whole(end), words(text));
    }
}

static void load(struct terminal *terminal)
{
    SEND_BARE(terminal->port, "BEGIN IMMEDIATE");
    for (size_t i = 0; i < COUNT_OF(schema); i++)
        SEND_BARE(terminal->port, schema[i]);
    for (int subscriber = 1; subscriber <= terminal->scale.units && terminal_pace(terminal); subscriber++) {
        int accesses = roll(&terminal->dice, 1, TYPES), facilities = roll(&terminal->dice, 1, TYPES);

        load_subscriber(terminal, subscriber);
        for (int type = 1; type <= TYPES; type++) {
            if (is_taken(&terminal->dice, &accesses, TYPES + 1 - type))
                load_access(terminal, subscriber, type);
            if (is_taken(&terminal->dice, &facilities, TYPES + 1 - type))
                load_facility(terminal, subscriber, type);
        }
    }
    SEND_BARE(terminal->port, "COMMIT");
    port_ask(terminal->port, "ANALYZE");
}

/* Each transaction uses some of it. */
struct call {
    struct value id, type, start, end;
    struct number number;
    struct found found;
};

static struct call roll_call(struct terminal *terminal)
{
    struct dice *dice = &terminal->dice;
    int count = terminal->scale.units, mask = count <= 1000000    ? 65535
                                              : count <= 10000000 ? 1048575
                                                                  : 2097151;
    int subscriber = roll_skewed(dice, mask, 0, 1, count), type = roll(dice, 1, TYPES);
    int start = HOURS_APART * roll(dice, 0, START_TIMES - 1), end = roll(dice, 1, 24);

    return (struct call){ whole(subscriber), whole(type),           whole(start),
                          whole(end),        number_of(subscriber), { 0 } };
}

static void finish(struct terminal *terminal, const struct call *call)
{
    port_sync(terminal->port);
    terminal_note(terminal, &call->found);
}

static void get_subscriber_data(struct terminal *terminal)
{
    struct call call = roll_call(terminal);

    SEND(terminal->port, &call.found, "SELECT * FROM subscriber WHERE s_id = ?1", call.id);
    finish(terminal, &call);
}

static void get_new_destination(struct terminal *terminal)
{
    struct call call = roll_call(terminal);

    SEND(terminal->port, &call.found,
         "SELECT numberx FROM special_facility JOIN call_forwarding USING (s_id, sf_type) "
         "WHERE s_id = ?1 AND sf_type = ?2 AND is_active = 1 AND start_time <= ?3 AND ?4 < end_time",
         call.id, call.type, call.start, call.end);
    finish(terminal, &call);
}

static void get_access_data(struct terminal *terminal)
{
    struct call call = roll_call(terminal);

    SEND(terminal->port, &call.found,
         "SELECT data1, data2, data3, data4 FROM access_info WHERE s_id = ?1 AND ai_type = ?2", call.id,
         call.type);
    finish(terminal, &call);
}

static void update_subscriber_data(struct terminal *terminal)
{
    struct call call = roll_call(terminal);
    int bit = roll(&terminal->dice, 0, 1), data = roll(&terminal->dice, 0, 255);

    SEND_BARE(terminal->port, "BEGIN IMMEDIATE");
    SEND(terminal->port, NULL, "UPDATE subscriber SET bit_1 = ?2 WHERE s_id = ?1", call.id, whole(bit));
    SEND(terminal->port, NULL, "UPDATE special_facility SET data_a = ?3 WHERE s_id = ?1 AND sf_type = ?2",
         call.id, call.type, whole(data));
    port_ask(terminal->port, "COMMIT");
}

static void update_location(struct terminal *terminal)
{
    struct call call = roll_call(terminal);
    int location = roll(&terminal->dice, 0, LOCATION_MAX);

    SEND(terminal->port, NULL, "UPDATE subscriber SET vlr_location = ?2 WHERE sub_nbr = ?1",
         words(call.number.digits), whole(location));
    port_sync(terminal->port);
}

static void insert_call_forwarding(struct terminal *terminal)
{
    struct call call = roll_call(terminal);
    struct number target = number_of(roll(&terminal->dice, 1, terminal->scale.units));

    SEND(terminal->port, NULL,
         "INSERT INTO call_forwarding SELECT s_id, sf_type, ?3, ?4, ?5 FROM special_facility WHERE s_id "
         "= " BY_NUMBER " AND sf_type = ?2 ON CONFLICT DO NOTHING",
         words(call.number.digits), call.type, call.start, call.end, words(target.digits));
    port_sync(terminal->port);
}

static void delete_call_forwarding(struct terminal *terminal)
{
    struct call call = roll_call(terminal);

    SEND(terminal->port, NULL,
         "DELETE FROM call_forwarding WHERE s_id = " BY_NUMBER " AND sf_type = ?2 AND start_time = ?3",
         words(call.number.digits), call.type, call.start);
    port_sync(terminal->port);
}

static const struct transaction mix[] = {
    { 35, get_subscriber_data },   { 10, get_new_destination }, { 35, get_access_data },
    { 2, update_subscriber_data }, { 14, update_location },     { 2, insert_call_forwarding },
    { 2, delete_call_forwarding },
};

static const struct condition conditions[] = {
    { "a forwarding has its facility", "SELECT count(*) FROM call_forwarding LEFT JOIN special_facility "
                                       "USING (s_id, sf_type) WHERE is_active IS NULL" },
    { NULL, NULL },
};

const struct oltp tatp = {
    load,
    mix,
    conditions,
    "SELECT (SELECT sum(vlr_location % 1000 + bit_1) FROM subscriber), (SELECT sum(data_a) FROM "
    "special_facility), "
    "(SELECT count(*) FROM call_forwarding), (SELECT sum(end_time) FROM call_forwarding)",
    .vacuum = "VACUUM (FREEZE) subscriber, access_info, special_facility, call_forwarding",
};
