#include "cli/serve.h"

#include "cli/operation.h"
#include "host/about.h"
#include "serve/config_file.h"
#include "serve/server.h"

enum {
    CONFIG = SERVE_SETTING_COUNT
};

_Static_assert((int)CONFIG < COMMAND_FLAGS_MAX, "the syntax has room for every setting");

static struct syntax serve_syntax(void)
{
    struct syntax syntax = {
        .synopsis = "serve DATABASE [--listen URL]... [OPTIONS]",
        .description =
            "Serves DATABASE, which is made if need be, until SIGTERM or Ctrl-C. The default URL is\n"
            "tcp://127.0.0.1:7433, and port 0 picks a free one. The first time, you become its owner.\n",
        .least_operands = 1,
        .most_operands = 1,
        .key_flags = ALL_KEY_FLAGS,
        .flags = { [CONFIG] = { "--config", "FILE", "Read the settings above from an INI file; flags win" } },
    };

    for (size_t i = 0; i < SERVE_SETTING_COUNT; i++)
        syntax.flags[i] = serve_setting_table[i].flag;
    return syntax;
}

static ss_status take_flags(const struct command_line *line, struct serve_settings *settings,
                            struct ss_error *error)
{
    for (const struct flag_use *use = line->uses; use < line->uses + line->use_count; use++)
        if (use->flag != CONFIG && serve_setting_table[use->flag].take(settings, use->value, error))
            return error->status;
    if (!settings->url_count)
        settings->urls[settings->url_count++] = (struct url){ LINK_TCP, "127.0.0.1", DEFAULT_PORT };
    settings->database.key = line->key;
    if (settings->owner_count && keeper_flags_are_given(&settings->keeper) && line->key.kind)
        return ss_fail(error, SS_INVALID,
                       "with --owner the key is the keeper's, so leave out the flag that names one");
    if (settings->owner_count && backend_identity() && line->key.kind && line->key.kind != SLOT_SEALED)
        return ss_fail(error, SS_INVALID,
                       "with --owner the key is sealed, so leave out the flag that names one");
    return SS_OK;
}

static int serve(const struct command_line *line)
{
    struct syntax syntax = serve_syntax();
    struct serve_settings settings = serve_defaults();
    struct ss_error error;

    if (line->values[CONFIG] && read_config_file(line->values[CONFIG], line->values, &settings, &error))
        return report_error(&error) == SS_INVALID ? EXIT_USAGE : EXIT_ERROR;
    if (take_flags(line, &settings, &error))
        return report_misuse(&syntax, "%s", error.message);
    return exit_status_of(run_server(line->operands[0], &settings));
}

int serve_main(int argc, char **argv)
{
    (void)argc;
    return run_operation(&(struct operation){ serve_syntax(), serve }, argv);
}

void serve_usage(FILE *out)
{
    struct syntax syntax = serve_syntax();

    print_syntax(out, &syntax);
}
