/* checksum.c (untrusted): .sha3sum. The enclave does the hashing. A digest covers the text of each query as
 * well as its rows, so the queries must be spelled as sqlite3 spells them. */
#include <sqlite3.h>

#include "shell/commands.h"
#include "shell/mode.h"

/* ?1 is the pattern, ?2 whether SQLite's own tables count, and ?3 the digest's size. */
#define TABLE_QUERIES                                                                                        \
    "WITH tables(name) AS ("                                                                                 \
    "  SELECT lower(name) FROM main.sqlite_schema WHERE type = 'table' AND rootpage > 1"                     \
    "  UNION ALL VALUES ('sqlite_schema')),"                                                                 \
    " queries(name, query) AS (SELECT name, CASE name"                                                       \
    "  WHEN 'sqlite_schema' THEN 'SELECT type,name,tbl_name,sql FROM sqlite_schema ORDER BY name;'"          \
    "  WHEN 'sqlite_sequence' THEN 'SELECT name,seq FROM sqlite_sequence ORDER BY name;'"                    \
    "  WHEN 'sqlite_stat1' THEN 'SELECT tbl,idx,stat FROM sqlite_stat1 ORDER BY tbl,idx;'"                   \
    "  WHEN 'sqlite_stat4' THEN 'SELECT * FROM sqlite_stat4 ORDER BY tbl, idx, rowid;'"                      \
    "  ELSE printf('SELECT * FROM \"%w\" NOT INDEXED;', name) END"                                           \
    "  FROM tables WHERE name LIKE coalesce(?1, '%') AND (?2 OR name NOT LIKE 'sqlite_%')) "

static const char whole_query[] = TABLE_QUERIES "SELECT lower(hex(sha3_query(coalesce(group_concat(query, '' "
                                                "ORDER BY name), ''), ?3))) AS hash FROM queries";
static const char each_query[] = TABLE_QUERIES
    "SELECT lower(hex(sha3_query(query, ?3))) AS hash, name AS label FROM queries ORDER BY name";

static bool parse_size_option(const char *word, int64_t *bits)
{
    static const int sizes[] = { 224, 256, 384, 512 };
    char name[sizeof "sha3-512"];

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (is_option(word, sqlite3_snprintf(sizeof name, name, "sha3-%d", sizes[i]))) {
            *bits = sizes[i];
            return true;
        }
    }
    return false;
}

ss_status command_sha3sum(struct shell *shell, char **arguments)
{
    const char *pattern = NULL;
    bool with_schema = false;
    int64_t bits = 224;
    struct result result;

    for (; *arguments; arguments++) {
        if (is_option(*arguments, "schema"))
            with_schema = true;
        else if (**arguments != '-' && !pattern)
            pattern = *arguments;
        else if (!parse_size_option(*arguments, &bits))
            return report_usage("sha3sum");
    }
    with_schema |= pattern && sqlite3_strlike("sqlite\\_%", pattern, '\\') == 0;

    const struct value parameters[] = { text_parameter(pattern),
                                        { .type = VALUE_INTEGER, .integer = with_schema },
                                        { .type = VALUE_INTEGER, .integer = bits } };

    query_start(&result, shell, pattern ? each_query : whole_query, parameters, COUNT_OF(parameters));
    shell->output.mode->print(&result);
    return query_finish(&result);
}
