#include "cli/import_flags.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static ss_status read_delimiter(const char *value, char *delimiter, struct ss_error *error)
{
    if (strcmp(value, "\\t") == 0 || strcasecmp(value, "tab") == 0)
        value = "\t";
    if (strlen(value) != 1 || strchr("\"\r\n", *value) || (unsigned char)*value >= 0x80)
        return ss_fail(error, SS_INVALID,
                       "--delimiter takes one ASCII character other than a quote, or the word tab");
    *delimiter = *value;
    return SS_OK;
}

static ss_status read_type(const char *value, struct column_rule *rule, struct ss_error *error)
{
    static const struct {
        const char *name;
        enum wanted_type type;
    } types[] = { { "text", WANTED_TEXT }, { "integer", WANTED_INTEGER }, { "int", WANTED_INTEGER },
                  { "real", WANTED_REAL }, { "float", WANTED_REAL },      { "number", WANTED_NUMBER },
                  { "date", WANTED_DATE } };
    const char *equals = strrchr(value, '=');

    for (size_t i = 0; equals && i < COUNT_OF(types); i++) {
        if (is_word(trimmed(text_of(equals + 1)), types[i].name)) {
            *rule = (struct column_rule){ trimmed((struct text){ value, (size_t)(equals - value) }),
                                          types[i].type, NULL, false };
            return SS_OK;
        }
    }
    return ss_fail(error, SS_INVALID,
                   "--type takes COLUMN=TYPE, where TYPE is text, integer, real, number or date");
}

static ss_status read_date_format(const char *value, struct column_rule *rule, struct ss_error *error)
{
    const char *equals = strrchr(value, '=');

    *rule = (struct column_rule){ .type = WANTED_DATE, .date_format = equals ? equals + 1 : value };
    if (equals)
        rule->column = trimmed((struct text){ value, (size_t)(equals - value) });
    if (!is_date_format(rule->date_format))
        return ss_fail(
            error, SS_INVALID,
            "--date-format takes a strptime format with a year, a month and a day, such as %%d/%%m/%%Y; "
            "a time after the date is read without being named");
    return SS_OK;
}

static ss_status read_value_of(enum import_flag flag, const char *value, struct plan *plan,
                               struct ss_error *error)
{
    struct tabular_options *options = &plan->options;

    switch (flag) {
    case IMPORT_FORMAT:
        plan->format = format_named(value);
        return plan->format ? SS_OK : ss_fail(error, SS_INVALID, "--format takes csv, tsv, jsonl or sql");
    case IMPORT_TABLE:
    case IMPORT_UPSERT:
    case IMPORT_ENCODING:
        return *value ? SS_OK : ss_fail(error, SS_INVALID, "a name cannot be empty");
    case IMPORT_ON_ERROR:
        options->skips_bad_rows = strcasecmp(value, "skip") == 0;
        return options->skips_bad_rows || strcasecmp(value, "abort") == 0
                   ? SS_OK
                   : ss_fail(error, SS_INVALID, "--on-error takes abort or skip");
    case IMPORT_DELIMITER:
        return read_delimiter(value, &options->delimiter, error);
    case IMPORT_SKIP:
        options->has_skip = true;
        options->skip = strtoull(value, NULL, 10);
        return *value && consists_of(text_of(value), "0123456789") && options->skip <= INT64_MAX
                   ? SS_OK
                   : ss_fail(error, SS_INVALID, "--skip takes a number of lines");
    case IMPORT_NULL:
        options->nulls[options->null_count++] = value;
        return SS_OK;
    case IMPORT_TYPE:
        return read_type(value, &options->rules[options->rule_count++], error);
    case IMPORT_DECIMAL:
        options->decimal_mark = *value;
        return strcmp(value, ".") == 0 || strcmp(value, ",") == 0
                   ? SS_OK
                   : ss_fail(error, SS_INVALID, "--decimal takes . or ,");
    case IMPORT_DATE_FORMAT:
        return read_date_format(value, &options->rules[options->rule_count++], error);
    default:
        return SS_OK;
    }
}

ss_status read_import_flags(const struct command_line *line, struct plan *plan, enum on_existing *on_existing,
                            struct ss_error *error)
{
    const char *const *values = line->values;

    plan->table_name = values[IMPORT_TABLE];
    plan->options =
        (struct tabular_options){ .encoding = values[IMPORT_ENCODING],
                                  .has_no_header = values[IMPORT_NO_HEADER],
                                  .has_no_quotes = values[IMPORT_NO_QUOTES],
                                  .key = values[IMPORT_UPSERT],
                                  .is_dry_run = values[IMPORT_DRY_RUN],
                                  .nulls = calloc(line->use_count + 1, sizeof(const char *)),
                                  .rules = calloc(line->use_count + 1, sizeof(struct column_rule)) };
    if (!plan->options.nulls || !plan->options.rules)
        return ss_fail(error, SS_NOMEM, "out of memory");
    if (!!values[IMPORT_APPEND] + !!values[IMPORT_UPSERT] + !!values[IMPORT_REPLACE] > 1)
        return ss_fail(error, SS_INVALID, "choose one of --append, --upsert and --replace");
    *on_existing = values[IMPORT_APPEND]    ? EXISTING_APPEND
                   : values[IMPORT_UPSERT]  ? EXISTING_UPSERT
                   : values[IMPORT_REPLACE] ? EXISTING_REPLACE
                                            : EXISTING_REFUSE;
    for (size_t i = 0; i < line->use_count; i++) {
        if (read_value_of((enum import_flag)line->uses[i].flag, line->uses[i].value, plan, error))
            return error->status;
    }
    return SS_OK;
}
