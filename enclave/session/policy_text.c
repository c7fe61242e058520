/* policy_text.c (trusted): the policy in force as one text, whose SHA-256 is what approvals are bound to. */
#include <string.h>

#include <openssl/crypto.h>

#include "policy/compiler.h"
#include "session/locking.h"
#include "store/kept.h"

static void append_hex(sqlite3_str *text, const char *before, const uint8_t *bytes, size_t size,
                       const char *after)
{
    sqlite3_str_appendall(text, before);
    for (size_t i = 0; i < size; i++)
        sqlite3_str_appendf(text, "%02x", bytes[i]);
    sqlite3_str_appendall(text, after);
}

static void describe_keys(sqlite3_str *text, const struct header *header, const struct keeper *keeper)
{
    static const char *const kinds[] = { "", "key file", "passphrase", "recovery key", "sealed", "keeper" };

    append_hex(text, "-- database ", header->id, sizeof header->id, "\n");
    if (keeper) {
        append_hex(text, "-- keeper sha256:", keeper_keeping(keeper)->fingerprint, KEEPER_FINGERPRINT_BYTES,
                   " ");
        sqlite3_str_appendf(text, "%s\n", keeper_keeping(keeper)->name);
    }
    for (const struct key_slot *slot = header->key_slots; slot < header->key_slots + header->key_slot_count;
         slot++) {
        sqlite3_str_appendf(text, "-- slot %u: %s", slot->number, kinds[slot->kind % COUNT_OF(kinds)]);
        append_hex(text, " ", slot->name, sizeof slot->name, "\n");
    }
}

static void describe_users(sqlite3_str *text, const struct roster *roster)
{
    const struct quorum *quorum = &roster->quorum;

    if (quorum->threshold)
        sqlite3_str_appendf(text, "REQUIRE %u APPROVALS;\n", quorum->threshold);
    else
        sqlite3_str_appendall(text, "-- not locked: any one owner can change all this\n");
    for (size_t i = 0; i < quorum->builds.count; i++)
        append_hex(text, i ? ", '" : "ALLOW BUILD '", quorum->builds.measurements[i], BUILD_BYTES,
                   i + 1 < quorum->builds.count ? "'" : "';\n");
    for (const struct user *user = roster->users; user < roster->users + roster->count; user++) {
        sqlite3_str_appendf(text, "CREATE USER \"%s\" ROLE %s", user->name, role_names[user->role]);
        if (user->kind == CREDENTIAL_KEY)
            append_hex(text, " KEY 'ed25519:", user->verifier, PUBLIC_KEY_BYTES, "';\n");
        else
            sqlite3_str_appendall(text, "; -- with a password\n");
    }
}

/* Every approved change raises the revision, so no approval serves twice. */
static ss_status describe_schema(sqlite3_str *text, struct connection *connection, struct ss_error *error)
{
    static const char *const queries[] = {
        "PRAGMA main.schema_version",
        "SELECT sql || iif(instr(sql, '--'), char(10), '') || ';' FROM main.sqlite_schema WHERE sql NOT NULL "
        "ORDER BY rowid",
    };
    int code = SQLITE_DONE;

    for (size_t i = 0; i < COUNT_OF(queries) && code == SQLITE_DONE; i++) {
        sqlite3_stmt *rows = NULL;

        code = compile(connection->db, BY_ENCLAVE, queries[i], -1, &rows, NULL);
        while (!code && (code = sqlite3_step(rows)) == SQLITE_ROW) {
            const unsigned char *line = sqlite3_column_text(rows, 0);

            sqlite3_str_appendf(text, i ? "%s\n" : "-- revision %s\n", line);
            code = line ? SQLITE_OK : SQLITE_NOMEM;
        }
        if (code != SQLITE_DONE)
            connection_explain(connection, code, error);
        sqlite3_finalize(rows);
    }
    return code == SQLITE_DONE ? SS_OK : error->status;
}

static void describe_rules(sqlite3_str *text, const struct rules *rules)
{
    for (const struct policy_rule *rule = rules->list; rule < rules->list + rules->count; rule++)
        if (rule->kind == RULE_PROCEDURE)
            sqlite3_str_appendf(text, "CREATE PROCEDURE \"%w\"%s;%s%s\n", rule->object, rule->sql,
                                *rule->author ? " -- by " : "", rule->author);
    for (const struct policy_rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        if (rule->kind == RULE_PROCEDURE)
            continue;
        sqlite3_str_appendf(text, *rule->part ? "GRANT %s (\"%w\")" : "GRANT %s", rule_kind_names[rule->kind],
                            rule->part);
        sqlite3_str_appendf(text,
                            *rule->grantee == *EVERYONE ? " ON \"%w\" TO PUBLIC" : " ON \"%w\" TO \"%w\"",
                            rule->object, rule->grantee);
        sqlite3_str_appendf(text, ";%s%s\n", *rule->author ? " -- by " : "", rule->author);
    }
}

ss_status describe_policy(struct connection *connection, const struct roster *roster, char **finished,
                          struct ss_error *error)
{
    struct vme_file *file = connection->vfs.database->file;
    sqlite3_str *text = sqlite3_str_new(connection->db);
    struct header header;
    uint64_t commit = 0;
    ss_status status = vme_read_header(file, &header, &commit, error);

    if (!status) {
        describe_keys(text, &header, store_keeper(vme_store(file)));
        describe_users(text, roster);
        status = describe_schema(text, connection, error);
        describe_rules(text, &connection->policy.rules);
    }
    OPENSSL_cleanse(&header, sizeof header);
    return (*finished = sqlite3_str_finish(text)) || status ? status : explain_no_heap(error);
}

ss_status read_policy(struct session *session, struct reader *request, struct ss_error *error)
{
    struct connection *connection = NULL;
    struct roster roster = { 0 };
    struct atomic snapshot = { 0 };
    size_t start = session->output.size;
    char *text = NULL;

    if (!reader_finished(request))
        return malformed(error);

    bool failed = open_own_connection(session, &connection, error) ||
                  atomic_begin(&snapshot, connection, false, error) ||
                  roster_read(session->database, &roster, error) ||
                  describe_policy(connection, &roster, &text, error);
    ss_status status = atomic_end(&snapshot, failed ? error->status : SS_OK, error);
    if (!status) {
        write_u8(&session->output, ITEM_POLICY);
        write_text(&session->output, text);
    }
    sqlite3_free(text);
    roster_wipe(&roster);
    close_own_connection(session, connection);
    return status || keep_item(&session->output, start) ? status : explain_no_heap(error);
}
