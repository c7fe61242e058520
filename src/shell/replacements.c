#include "shell/replacements.h"

#include <string.h>

#include "common/status.h"
#include "text/words.h"

static const char for_archives[] = "unpack the archive with .shell, and use .import";
static const char for_counters[] = "use .stats";
static const char for_plans[] = "use .eqp on or .eqp full";
static const char for_memory[] = "use --warm-size and --heap-size";
static const char for_storage[] = "all storage goes through the VME, so use .vme or --vme-mode";
static const char for_extensions[] = "the enclave loads no code, so use what PRAGMA function_list shows";
static const char for_checks[] = "use PRAGMA integrity_check, or `sqlshield verify`";
static const char for_tests[] = "write the results with .once FILE, and compare that with .shell diff";
static const char for_line_ends[] = "bytes are written as they are, so choose line ends with .separator";
static const char for_safety[] = "SQL cannot touch files as it is; to limit dot-commands, use a sandbox";
static const char for_nothing[] = "it would change nothing here, so leave it out";
static const char for_plain_files[] = "copy a plain SQLite file in with `sqlshield import`";
static const char for_parameters[] = "run .parameter init first";

static const struct replacement commands[] = {
    { "auth", "use .echo on to see what runs" },
    { "archive", for_archives },
    { "binary", for_line_ends },
    { "breakpoint", for_nothing },
    { "check", for_tests },
    { "clone", "use .backup FILE, or `sqlshield export`" },
    { "connection", "use .open, or ATTACH to read a second database" },
    { "crnl", for_line_ends },
    { "dbconfig", "use the PRAGMA for the setting, such as foreign_keys; defensive mode stays on" },
    { "dbinfo", "use .stats, PRAGMA page_count or `sqlshield verify`" },
    { "excel", "it would leave the data in a temporary file, so use .mode excel and .once FILE.csv" },
    { "expert", "use .eqp on to see which statements scan a table" },
    { "filectrl", for_storage },
    { "imposter", "read an index with SELECT ... INDEXED BY" },
    { "intck", for_checks },
    { "iotrace", for_counters },
    { "load", for_extensions },
    { "limits", "the limits are fixed, and PRAGMA compile_options shows them" },
    { "lint", "use PRAGMA foreign_key_list and .indexes" },
    { "log", "errors go to standard error; for the violation log use .violations" },
    { "nonce", for_safety },
    { "progress", "use .timer on, and Ctrl-C to stop a statement" },
    { "recover", "find the damage with `sqlshield verify`, and use `sqlshield restore`" },
    { "scanstats", for_plans },
    { "selecttrace", for_plans },
    { "selftest", for_checks },
    { "session", "record changes with triggers, or compare two outputs of .dump" },
    { "testcase", for_tests },
    { "testctrl", for_nothing },
    { "trace", "use .echo on and .timer on" },
    { "treetrace", for_plans },
    { "unmodule", "the modules are fixed, and PRAGMA module_list shows them" },
    { "user", "manage who can open a database with `sqlshield key`" },
    { "vfsinfo", for_storage },
    { "vfslist", for_storage },
    { "vfsname", for_storage },
    { "wheretrace", for_plans },
};

static const struct replacement flags[] = {
    { "A", for_archives },
    { "append", for_plain_files },
    { "backslash", "write such characters with char() or x'..'" },
    { "deserialize", for_plain_files },
    { "heap", for_memory },
    { "interactive", "the shell prompts on a terminal; elsewhere use -echo" },
    { "lookaside", for_memory },
    { "maxsize", "use PRAGMA max_page_count" },
    { "memtrace", for_counters },
    { "mmap", for_storage },
    { "multiplex", for_storage },
    { "no-rowid-in-view", for_nothing },
    { "no-utf8", for_nothing },
    { "nofollow", "use -cmd '.open --nofollow FILE'" },
    { "nonce", for_safety },
    { "pagecache", for_memory },
    { "pcachetrace", for_counters },
    { "safe", for_safety },
    { "scanstats", for_plans },
    { "sorterref", for_nothing },
    { "threadsafe", for_nothing },
    { "unsafe-testing", "defensive mode stays on, so test on a copy from `sqlshield export --plain`" },
    { "utf8", for_nothing },
    { "vfs", for_storage },
    { "vfstrace", for_counters },
    { "zip", for_archives },
};

static const struct replacement sql_names[] = {
    { "base85", "use base64() or hex()" },
    { "completion", "press Tab at the prompt, or query sqlite_schema" },
    { "edit", "write the value out with .once FILE, and load the edited file with .import" },
    { "fsdir", "list files with .import '|find FOLDER' TABLE" },
    { "load_extension", for_extensions },
    { "lsmode", "list files with .shell ls -l" },
    { "readfile",
      "the enclave reads no files, so use .import, with '|base64 -w0 FILE' and base64() for a blob" },
    { "sqlar_compress", for_archives },
    { "sqlar_uncompress", for_archives },
    { "sqlite_dbpage", "pages stay in the enclave, so use dbstat or .backup" },
    { "sqlite_parameters", for_parameters },
    { "temp.sqlite_parameters", for_parameters },
    { "writefile", "the enclave writes no files, so use .once FILE, or .once |base64 -d >FILE and base64()" },
    { "zipfile", for_archives },
};

const struct replacement *replacement_for_command(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (starts_with(commands[i].name, word))
            return &commands[i];
    return NULL;
}

const struct replacement *replacement_for_flag(const char *word)
{
    if (starts_with(word, "-A")) /* its own options are joined to it */
        word = "-A";
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (is_option(word, flags[i].name))
            return &flags[i];
    return NULL;
}

const struct replacement *replacement_in_error(const char *message)
{
    const char *name = strstr(message, ": ");

    if (!name || !starts_with(message, "no such ") || starts_with(message, "no such column"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(sql_names); i++)
        if (strcasecmp(name + 2, sql_names[i].name) == 0)
            return &sql_names[i];
    return NULL;
}
