#include "cli/import_rejects.h"

#include <sqlite3.h>

#include "cli/import_flags.h"
#include "cli/operation.h"
#include "client/shell_word.h"

static void add_flag(sqlite3_str *command, const char *flag, const char *value)
{
    if (value)
        sqlite3_str_appendf(command, " %s %s", flag, shell_value(value).text);
}

/* Rejects are in UTF-8 and have no title, so --encoding and --skip are not repeated. */
static void repeat_flags(sqlite3_str *command, const struct command_line *line)
{
    static const bool repeats[IMPORT_FLAG_COUNT] = {
        [IMPORT_UPSERT] = true, [IMPORT_NO_HEADER] = true, [IMPORT_NO_QUOTES] = true,   [IMPORT_NULL] = true,
        [IMPORT_TYPE] = true,   [IMPORT_DECIMAL] = true,   [IMPORT_DATE_FORMAT] = true,
    };

    for (const struct flag_use *use = line->uses; use < line->uses + line->use_count; use++) {
        const struct flag *flag = &import_operation.syntax.flags[use->flag];

        if (repeats[use->flag] && *flag->value_name)
            add_flag(command, flag->spelling, use->value);
        else if (repeats[use->flag])
            sqlite3_str_appendf(command, " %s", flag->spelling);
    }
}

static void repeat_credentials(sqlite3_str *command, const struct command_line *line)
{
    const struct login *login = &line->login;

    sqlite3_str_appendall(command, key_source_option(&line->key).text);
    add_flag(command, "--user", login->user);
    sqlite3_str_appendall(command, login->asks_password ? " --password" : "");
    add_flag(command, "--password-file", login->password_path);
    add_flag(command, "--identity", login->identity_path);
    add_flag(command, "--server-key", login->server_key);
    add_flag(command, "--attestation-policy", login->policy_path);
}

/* The file's name no longer gives the format, and its few rows may not give the delimiter. */
static void report_command(const struct command_line *line, const struct table *table,
                           const struct sheet *sheet, const char *path)
{
    sqlite3_str *command = sqlite3_str_new(NULL);
    const char delimiter[] = { sheet->layout.dialect.delimiter, '\0' };

    sqlite3_str_appendf(command, "sqlshield import %s %s", shell_word(line->operands[0]).text,
                        shell_word(path).text);
    add_flag(command, "--table", table->name);
    sqlite3_str_appendall(command, table->options->key ? "" : " --append");
    add_flag(command, "--format", sheet->is_json ? "jsonl" : "csv");
    if (!sheet->is_json)
        add_flag(command, "--delimiter", *delimiter == '\t' ? "tab" : delimiter);
    repeat_flags(command, line);
    repeat_credentials(command, line);
    if (sqlite3_str_errcode(command) == SQLITE_OK)
        report("Mend the rows in %s, and then run: %s", path, sqlite3_str_value(command));
    sqlite3_free(sqlite3_str_finish(command));
}

void report_rejects_commands(const struct command_line *line, const struct plan *plan)
{
    for (size_t i = 0; i < plan->step_count && !text_list_failed(&plan->rejects_made); i++) {
        const struct table *table = &plan->steps[i].table;

        for (size_t n = 0; n < table->sheet_count; n++) {
            const struct sheet *sheet = &table->sheets[n];

            if (sheet->rejects_number)
                report_command(line, table, sheet,
                               text_list_at(&plan->rejects_made, sheet->rejects_number - 1).bytes);
        }
    }
}
