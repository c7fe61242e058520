/* translate.h (untrusted): SQLite's SQL for what drivers and tools write by themselves: SHOW, the schema
 * `public`, a typed literal, the functions that describe the session, and queries of the catalog. It is no
 * translation of PostgreSQL's dialect. Text from the client only ever moves as whole tokens, or is quoted. */
#pragma once

#include "proxy/session.h"

/* All zeroes to begin with. The caller frees `sql`. */
struct pg_translation {
    struct writer sql;
    bool differs, names_catalog;
};

/* Without `imitates`, only typed literals and the schema change, so every other name keeps its meaning.
 * Leaves the session's fault as it is, unless it fails. */
bool pg_translate(struct pg_session *session, const struct pg_prepared *prepared, bool imitates,
                  struct pg_translation *translation);
