/* main.c (untrusted): the program's commands. One table drives dispatch and help; a command line that names
 * none of them is the shell's. */
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "bench/bench.h"
#include "cli/doctor.h"
#include "cli/keeper.h"
#include "cli/key.h"
#include "cli/kv.h"
#include "cli/policy.h"
#include "cli/serve.h"
#include "cli/user.h"
#include "common/exit_status.h"
#include "host/about.h"
#include "host/process.h"
#include "shell/shell.h"
#include "tui/tui.h"

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    int (*run)(int argc, char **argv); /* argv[0] is the command's name */
    void (*usage)(FILE *out);          /* NULL where synopsis and summary say it all */
    const struct operation *operation; /* in place of those two */
};

static int help_main(int argc, char **argv);
static int version_main(int argc, char **argv);

static const struct command commands[] = {
    { "shell", "[OPTIONS] [DATABASE|URL [SQL|.COMMAND]...]", "Run SQL in the shell", shell_main, shell_usage,
      NULL },
    { "import", "import DATABASE|URL FILE...", "Load CSV, JSON, SQL or SQLite files", NULL, NULL,
      &import_operation },
    { "export", "export DATABASE|URL FILE [--plain]", "Write a database for someone else", NULL, NULL,
      &export_operation },
    { "tui", "tui [DATABASE|URL]", "Query and watch on a full screen", NULL, NULL, &tui_operation },
    { "serve", "serve DATABASE [--listen URL]...", "Let clients connect", serve_main, serve_usage, NULL },
    { "kv", "kv put|get|del URL KEY", "Keep values in a server's memory", kv_main, kv_command_usage, NULL },
    { "proxy", "proxy URL [--listen HOST:PORT]", "Let PostgreSQL's clients connect", NULL, NULL,
      &proxy_operation },
    { "user", "user OPERATION ...", "Make an identity; add, list and remove users", user_main, user_usage,
      NULL },
    { "key", "key OPERATION ...", "List, add, remove, rotate and move keys", key_main, key_usage, NULL },
    { "policy", "policy OPERATION ...", "Show the policy; approve changes to a locked database", policy_main,
      policy_usage, NULL },
    { "keeper", "keeper OPERATION ...", "Hold keys and anchors on a trusted machine", keeper_main,
      keeper_usage, NULL },
    { "verify", "verify DATABASE|URL", "Check every page, and the anchor", NULL, NULL, &verify_operation },
    { "backup", "backup DATABASE|URL FILE", "Write an encrypted copy", NULL, NULL, &backup_operation },
    { "restore", "restore FILE DATABASE", "Make a database of a backup", NULL, NULL, &restore_operation },
    { "adopt", "adopt DATABASE", "Accept a copy as a database of its own", NULL, NULL, &adopt_operation },
    { "log", "log DATABASE", "Show the violation log", NULL, NULL, &log_operation },
    { "bench", "bench SUITE [OPTIONS]", "Measure speed beside native SQLite", bench_main, bench_usage, NULL },
    { "doctor", "doctor", "Check this machine, and say what is protected", doctor_main, NULL, NULL },
    { "help", "help [COMMAND]", "Describe a command", help_main, NULL, NULL },
    { "--help", "--help", "Show this summary", help_main, NULL, NULL },
    { "--version", "--version", "Show the version and the back end", version_main, NULL, NULL },
};

static const struct command *const default_command = &commands[0];

/* A command that looks like a flag takes one dash or two, as the flags do. */
static const struct command *find_command(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *name = commands[i].name;

        if (strcmp(word, name) == 0 || (name[0] == '-' && strcmp(word, name + 1) == 0))
            return &commands[i];
    }
    return NULL;
}

/* But for the letter case, and one letter that is added, dropped, changed or swapped with the next. */
static bool is_nearly(const char *word, const char *name)
{
    for (; *name && tolower((unsigned char)*word) == *name; name++)
        word++;
    if (!*word || !*name)
        return strlen(word) + strlen(name) <= 1;
    return strcasecmp(word + 1, name) == 0 || strcasecmp(word, name + 1) == 0 ||
           strcasecmp(word + 1, name + 1) == 0 ||
           (word[0] == name[1] && word[1] == name[0] && strcasecmp(word + 2, name + 2) == 0);
}

/* NULL if the word is near none, or is a flag or a file's name. */
static const char *command_meant_by(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (*word != '-' && is_nearly(word, commands[i].name) && access(word, F_OK) != 0)
            return commands[i].name;
    return NULL;
}

static void print_overview(FILE *out)
{
    fputs("sqlshield is SQLite for data that lives on a machine its owner does not trust.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  sqlshield %-43s %s\n", commands[i].synopsis, commands[i].summary);
    fputc('\n', out);
    default_command->usage(out);
}

static int help_main(int argc, char **argv)
{
    const struct command *command = argc == 2 ? find_command(argv[1]) : NULL;

    if (argc == 1) {
        print_overview(stdout);
    } else if (!command) {
        fputs("sqlshield: help takes the name of one command; `sqlshield help` lists them\n", stderr);
        return EXIT_USAGE;
    } else if (command->operation) {
        print_syntax(stdout, &command->operation->syntax);
    } else if (command->usage) {
        command->usage(stdout);
    } else {
        printf("Usage: sqlshield %s\n%s.\n", command->synopsis, command->summary);
    }
    return 0;
}

static int version_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    print_version(stdout);
    return 0;
}

static int run_command_line(int argc, char **argv)
{
    const struct command *command = argc > 1 ? find_command(argv[1]) : NULL;

    if (!command)
        return shell_main_unless_typo(argc, argv, argc > 1 ? command_meant_by(argv[1]) : NULL);
    return command->operation ? run_operation(command->operation, argv + 1)
                              : command->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    host_harden_process();
    if (!setlocale(LC_CTYPE, "C.UTF-8")) { /* SQLite's text is UTF-8, whatever the user's locale is */
        fputs("sqlshield: cannot load the locale C.UTF-8: install it, or free some memory\n", stderr);
        return EXIT_ERROR;
    }

    int status = run_command_line(argc, argv);

    if (status == 0 && (fflush(stdout) != 0 || ferror(stdout))) {
        fprintf(stderr, "sqlshield: cannot write the output: %s\n", strerror(errno));
        return EXIT_ERROR;
    }
    return status;
}
