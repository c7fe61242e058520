#include "proxy/variables.h"

#include <string.h>

#include <sqlite3.h>

#include "proxy/decode.h"
#include "proxy/message.h"

enum rule {
    ANY_VALUE, /* it has no effect */
    TRUTH,
    FIXED,      /* it keeps its value, and takes only those that mean the same */
    TIME_LIMIT, /* a client that sets one is warned that it has no effect */
};

static const struct {
    const char *name, *value;
    enum rule rule;
    bool is_followed;
    const char *synonyms[3]; /* patterns of LIKE */
} table[] = {
    [PG_READS_ONLY] = { "transaction_read_only", "", TRUTH, false, { 0 } },
    [PG_READS_ONLY_BY_DEFAULT] = { "default_transaction_read_only", "off", TRUTH, true, { 0 } },
    [PG_USER] = { "session_authorization", "", FIXED, true, { 0 } },
    { "application_name", "", ANY_VALUE, true, { 0 } },
    { "bytea_output", "hex", FIXED, false, { 0 } },
    { "client_encoding", "UTF8", FIXED, true, { "%UTF_8%", "UNICODE", "SQL_ASCII" } },
    { "client_min_messages", "notice", ANY_VALUE, false, { 0 } },
    { "DateStyle", "ISO, MDY", FIXED, true, { "ISO%" } },
    { "default_transaction_isolation",
      "serializable",
      FIXED,
      false,
      { "read %committed", "repeatable read" } },
    { "extra_float_digits", "1", ANY_VALUE, false, { 0 } },
    { "idle_in_transaction_session_timeout", "0", TIME_LIMIT, false, { 0 } },
    { "in_hot_standby", "off", FIXED, true, { 0 } },
    { "integer_datetimes", "on", FIXED, true, { 0 } },
    { "IntervalStyle", "postgres", ANY_VALUE, true, { 0 } },
    { "is_superuser", "off", FIXED, true, { 0 } },
    { "jit", "off", ANY_VALUE, false, { 0 } },
    { "lc_collate", "C", FIXED, false, { 0 } },
    { "lock_timeout", "0", TIME_LIMIT, false, { 0 } },
    { "max_identifier_length", "255", FIXED, false, { 0 } },
    { "max_index_keys", "32", FIXED, false, { 0 } },
    { "search_path", "public", ANY_VALUE, false, { 0 } },
    { "server_encoding", "UTF8", FIXED, true, { 0 } },
    { "server_version", PG_VERSION " (sqlshield " SQLSHIELD_VERSION ")", FIXED, true, { 0 } },
    { "server_version_num", "150000", FIXED, false, { 0 } },
    { "standard_conforming_strings", "on", FIXED, true, { "true" } },
    { "statement_timeout", "0", TIME_LIMIT, false, { 0 } },
    { "TimeZone", "UTC", ANY_VALUE, true, { 0 } },
    { "transaction_isolation", "serializable", FIXED, false, { "read %committed", "repeatable read" } },
};

_Static_assert(COUNT_OF(table) == PG_VARIABLE_COUNT, "each variable has its settings");

void pg_variable_store(struct pg_variables *variables, size_t variable, const char *value, bool is_local)
{
    struct pg_setting *setting = &variables->settings[variable];

    setting->is_reported &= strcmp(setting->now, value) == 0;
    snprintf(setting->now, sizeof setting->now, "%s", value);
    if (!is_local && variable != PG_READS_ONLY)
        memcpy(setting->on_commit, setting->now, sizeof setting->now);
    variables->have_changed = variables->need_report = true;
}

void pg_variables_init(struct pg_variables *variables)
{
    memset(variables, 0, sizeof *variables);
    for (size_t i = 0; i < PG_VARIABLE_COUNT; i++)
        pg_variable_store(variables, i, table[i].value, false);
    pg_variables_keep(variables);
}

void pg_variables_keep(struct pg_variables *variables)
{
    pg_variables_end_transaction(variables, true);
    for (size_t i = 0; i < PG_VARIABLE_COUNT; i++)
        memcpy(variables->settings[i].initial, variables->settings[i].now, PG_SETTING_BYTES);
}

void pg_variables_end_transaction(struct pg_variables *variables, bool commits)
{
    for (size_t i = 0; i < PG_VARIABLE_COUNT && variables->have_changed; i++) {
        struct pg_setting *setting = &variables->settings[i];

        if (commits)
            memcpy(setting->on_rollback, setting->on_commit, PG_SETTING_BYTES);
        pg_variable_store(variables, i, setting->on_rollback, false);
    }
    variables->have_changed = false;
}

void pg_variables_report(struct pg_variables *variables, struct writer *output)
{
    for (size_t i = 0; i < PG_VARIABLE_COUNT && variables->need_report; i++) {
        struct pg_setting *setting = &variables->settings[i];

        if (table[i].is_followed && !setting->is_reported) {
            size_t start = pg_begin(output, 'S');

            pg_write_string(output, table[i].name);
            pg_write_string(output, setting->now);
            pg_end(output, start);
        }
        setting->is_reported = true;
    }
    variables->need_report = false;
}

bool pg_variable_find(const char *name, size_t *variable, struct pg_fault *fault)
{
    for (*variable = 0; *variable < PG_VARIABLE_COUNT; ++*variable)
        if (sqlite3_stricmp(name, table[*variable].name) == 0)
            return true;
    return pg_fail(fault, PG_NO_SUCH_OBJECT, "the proxy has no setting \"%.64s\"; SQLite's are PRAGMAs",
                   name);
}

const char *pg_variable_name(size_t variable)
{
    return table[variable].name;
}

const char *pg_variable_value(const struct pg_variables *variables, size_t variable)
{
    bool takes_default = variable == PG_READS_ONLY && !variables->settings[variable].now[0];

    return variables->settings[takes_default ? PG_READS_ONLY_BY_DEFAULT : variable].now;
}

static bool means_the_same(size_t variable, const char *now, const char *value)
{
    for (size_t i = 0; i < COUNT_OF(table->synonyms) && table[variable].synonyms[i]; i++)
        if (sqlite3_strlike(table[variable].synonyms[i], value, 0) == 0)
            return true;
    return sqlite3_stricmp(now, value) == 0;
}

bool pg_variable_set(struct pg_variables *variables, size_t variable, const char *value, bool is_local,
                     struct writer *output, struct pg_fault *fault)
{
    const char *name = table[variable].name, *initial = variables->settings[variable].initial;
    bool truth = false;

    if (!value) {
        value = initial;
    } else if (strlen(value) >= PG_SETTING_BYTES) {
        return pg_fail(fault, PG_BAD_SETTING, "%s takes %d bytes at most", name, PG_SETTING_BYTES - 1);
    } else if (table[variable].rule == FIXED) {
        return means_the_same(variable, initial, value) ||
               pg_fail(fault, PG_BAD_SETTING, "through the proxy, %s is always %s", name, initial);
    } else if (table[variable].rule == TRUTH) {
        if (!pg_parse_truth(text_of(value), &truth))
            return pg_fail(fault, PG_BAD_SETTING, "%s is on or off", name);
        value = truth ? "on" : "off";
    } else if (table[variable].rule == TIME_LIMIT && strcmp(value, "0") != 0) {
        pg_write_notice(output, PG_WARNING,
                        "a timeout has no effect through the proxy: the server's own limits apply");
    }
    pg_variable_store(variables, variable, value, is_local);
    return true;
}
