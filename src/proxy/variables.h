/* variables.h (untrusted): the settings that drivers SET and SHOW. None reaches the server. One that would
 * change how values are spelled takes only the value that is in force. */
#pragma once

#include "proxy/fault.h"

#define PG_VERSION "15.0"

/* Those that the proxy itself reads or sets. */
enum pg_variable {
    PG_READS_ONLY,
    PG_READS_ONLY_BY_DEFAULT,
    PG_USER,
    PG_VARIABLE_COUNT = 28
};

enum {
    PG_SETTING_BYTES = 128
};

/* A transaction's changes go into `now`, and unless they are LOCAL also into `on_commit`. */
struct pg_variables {
    struct pg_setting {
        char initial[PG_SETTING_BYTES], on_rollback[PG_SETTING_BYTES], on_commit[PG_SETTING_BYTES];
        char now[PG_SETTING_BYTES];
        bool is_reported;
    } settings[PG_VARIABLE_COUNT];
    bool have_changed, need_report;
};

void pg_variables_init(struct pg_variables *variables);
/* Makes the present values those that RESET goes back to. */
void pg_variables_keep(struct pg_variables *variables);
void pg_variables_end_transaction(struct pg_variables *variables, bool commits);
/* Adds a ParameterStatus for each that clients follow, and that has changed. */
void pg_variables_report(struct pg_variables *variables, struct writer *output);

bool pg_variable_find(const char *name, size_t *variable, struct pg_fault *fault);
const char *pg_variable_name(size_t variable);
const char *pg_variable_value(const struct pg_variables *variables, size_t variable);
/* NULL resets it. A warning may be added to `output`. */
bool pg_variable_set(struct pg_variables *variables, size_t variable, const char *value, bool is_local,
                     struct writer *output, struct pg_fault *fault);
/* Without any check. */
void pg_variable_store(struct pg_variables *variables, size_t variable, const char *value, bool is_local);
