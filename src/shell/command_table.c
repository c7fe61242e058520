/* command_table.c (untrusted): the one table that drives dispatch, .help and completion. */
#include "shell/backup.h"
#include "shell/commands.h"
#include "shell/dump.h"

#define ANY_NUMBER SIZE_MAX

static const char redirection_details[] =
    "  --bom  Start with UTF-8's byte order mark\n"
    "  FILE may be stdout, the default, stderr, off or |COMMAND. It is not encrypted.\n";

const struct dot_command dot_commands[] = {
    { "backup", "[DB] FILE", 1, ANY_NUMBER, command_backup, "Write DB, by default main, to an encrypted FILE",
      "  A database at FILE gets the new contents and keeps its keys. A new one takes the shell's key "
      "flags.\n",
      .operand = OPERAND_FILE },
    { "bail", "on|off", 1, 1, command_bail, "Stop a script at its first error", .abbreviation = "b" },
    { "bench", "[SUITE] [OPTIONS]", 0, BENCH_ARGUMENTS_MAX, command_bench,
      "Measure speed beside native SQLite",
      .details = "  Runs `sqlshield bench`, on data of its own. The default is micro --quick.\n"
                 "  SUITE is micro|speedtest1|tpcc|tatp|tpch|epc|store|server|keeper|grants|ycsb|proxy.\n" },
    { "cd", "FOLDER", 1, 1, command_cd, "Change the working folder", .operand = OPERAND_FILE },
    { "changes", "on|off", 1, 1, command_changes, .summary = "Show how many rows SQL has changed" },
    { "databases", "", 0, 0, command_databases, .summary = "List the open databases and their files" },
    { "dump", "[OPTIONS] [PATTERN]...", 0, ANY_NUMBER, command_dump, "Write the database as SQL",
      "  --data-only        Write only INSERT statements\n"
      "  --newlines         Leave line breaks in text as they are\n"
      "  --nosys            Leave out sqlite_sequence and sqlite_stat1\n"
      "  --preserve-rowids  Write every rowid\n"
      "  PATTERN picks the objects whose names are LIKE it.\n",
      .abbreviation = "d", .operand = OPERAND_TABLE },
    { "echo", "on|off", 1, 1, command_echo, .summary = "Print input before it runs" },
    { "eqp", "on|off|full", 1, 1, command_eqp, "Show each statement's query plan",
      .details = "  full also lists its program.\n" },
    { "exit", "[CODE]", 0, ANY_NUMBER, command_exit, "Exit with status CODE; without one, as .quit",
      .abbreviation = "e" },
    { "explain", "[auto|off]", 0, 1, command_explain, .summary = "Lay EXPLAIN out, or print it as any rows" },
    { "fullschema", "[--indent]", 0, 1, command_fullschema,
      .summary = "Show the schema and the planner's statistics" },
    { "headers", "on|off", 1, 1, command_headers, "Show column names", .abbreviation = "h" },
    { "help", "[COMMAND]", 0, 1, command_help, "List the commands, or describe one", .abbreviation = "h",
      .operand = OPERAND_COMMAND },
    { "import", "[OPTIONS] FILE TABLE", 2, ANY_NUMBER, command_import, "Add the rows of FILE to TABLE",
      "  --ascii        Read fields that end at 0x1f and rows that end at 0x1e\n"
      "  --csv          Read CSV, whatever .mode and .separator say\n"
      "  --skip N       Leave out the first N rows\n"
      "  --schema NAME  Find or create TABLE in that schema, such as temp\n"
      "  -v             Say what is done; twice for more\n"
      "  A new TABLE takes its column names from the first row.\n"
      "  FILE may be \"|COMMAND\".\n",
      .abbreviation = "i", .operand = OPERAND_FILE_THEN_TABLE },
    { "indexes", "[PATTERN]", 0, 1, command_indexes, "List the indexes, or those on tables LIKE PATTERN",
      .abbreviation = "ind", .operand = OPERAND_TABLE },
    { "indices", "[PATTERN]", 0, 1, command_indexes, "The same as .indexes", .operand = OPERAND_TABLE },
    { "mode", "[MODE] [OPTIONS]", 0, ANY_NUMBER, command_mode, "Show or choose the output mode",
      "  ascii              Values that end at 0x1f, in rows that end at 0x1e\n"
      "  box                A framed table\n"
      "  column             Aligned columns\n"
      "  count              The number of rows alone\n"
      "  csv                Comma-separated values\n"
      "  excel              CSV for spreadsheets, in which no text becomes a formula\n"
      "  html               The rows of an HTML table\n"
      "  insert [TABLE]     INSERT statements\n"
      "  json               An array with an object for each row\n"
      "  line               A line for each value\n"
      "  list               Values between separators\n"
      "  markdown           A Markdown table\n"
      "  off                Nothing\n"
      "  qbox               A box with --quote\n"
      "  quote              Values as SQL\n"
      "  table              A table framed in ASCII\n"
      "  tabs               A list with tabs between the values\n"
      "  tcl                Values as quoted strings\n"
      "  For box, column, markdown and table:\n"
      "  --wrap N           Wrap cells at N columns (60; 0 for never)\n"
      "  --wordwrap on|off  Wrap between words; --ww turns it on\n"
      "  --quote            Show values as SQL; --noquote does not\n",
      .operand = OPERAND_MODE },
    { "nullvalue", "TEXT", 1, 1, command_nullvalue, .summary = "Show NULL as TEXT" },
    { "once", "[--bom] [FILE]", 0, ANY_NUMBER, command_once, "Send the next result to FILE",
      redirection_details, .abbreviation = "o", .operand = OPERAND_FILE },
    { "open", "[OPTIONS] [FILE|URL]", 0, ANY_NUMBER, command_open, "Go on with another database",
      "  --new                     Delete the database at FILE first\n"
      "  --nofollow                Refuse a symbolic link\n"
      "  --readonly                Neither create nor change it\n"
      "  --key-file FILE           Use this key file\n"
      "  --passphrase              Ask for the passphrase; --passphrase-file FILE reads it\n"
      "  --recovery-key            Ask for the recovery key; --recovery-key-file FILE reads it\n"
      "  --user NAME               Log in to URL, with --password, --password-file FILE or --identity FILE\n"
      "  --server-key FINGERPRINT  Accept only that server; or --attestation-policy FILE\n"
      "  Without FILE, the database is in memory. Copy a plain SQLite file in with `sqlshield import`.\n",
      .operand = OPERAND_FILE },
    { "output", "[--bom] [FILE]", 0, ANY_NUMBER, command_output, "Send all results to FILE",
      redirection_details, .operand = OPERAND_FILE },
    { "parameter", "set|unset|clear|list ...", 1, 3, command_parameter, "Give values to SQL's parameters",
      .details = "  set NAME VALUE  VALUE is an SQL expression, or else text; NAME is such as :a or ?1\n"
                 "  unset NAME      Forget one\n"
                 "  clear           Forget all\n"
                 "  list            Show them\n"
                 "  init            Make temp.sqlite_parameters(key, value), for SQL to fill\n" },
    { "print", "[TEXT]...", 0, ANY_NUMBER, command_print, "Print a line", .abbreviation = "p" },
    { "prompt", "MAIN [CONTINUATION]", 0, 2, command_prompt, .summary = "Change the prompts" },
    { "quit", "", 0, ANY_NUMBER, command_quit, .summary = "Leave the shell, or the script being read" },
    { "read", "FILE", 1, 1, command_read, "Run the SQL and commands in FILE", "  FILE may be \"|COMMAND\".\n",
      .abbreviation = "r", .operand = OPERAND_FILE },
    { "restore", "[DB] FILE", 1, 2, command_restore,
      "Replace all of DB, by default main, with what FILE holds",
      "  FILE is a database, a backup, or a plain SQLite file.\n", .operand = OPERAND_FILE },
    { "save", "[DB] FILE", 1, ANY_NUMBER, command_backup, "The same as .backup", .operand = OPERAND_FILE },
    { "schema", "[OPTIONS] [PATTERN]", 0, 3, command_schema, "Show CREATE statements",
      "  --indent  Put each column of a long statement on its own line\n"
      "  --nosys   Leave out SQLite's own tables\n"
      "  PATTERN picks tables as LIKE does, or as GLOB if it holds *, ? or [.\n",
      .operand = OPERAND_TABLE },
    { "separator", "COLUMN [ROW]", 1, 2, command_separator,
      .summary = "Set the separators for output and .import" },
    { "sha3sum", "[OPTIONS] [PATTERN]", 0, ANY_NUMBER, command_sha3sum,
      "Hash the content, or each table LIKE PATTERN",
      "  --schema    Hash the schema and SQLite's own tables too\n"
      "  --sha3-224  The default; or --sha3-256, --sha3-384 or --sha3-512\n",
      .operand = OPERAND_TABLE },
    { "shell", "COMMAND...", 1, ANY_NUMBER, command_shell, "Run a command of the system's shell",
      .abbreviation = "sh", .operand = OPERAND_FILE },
    { "show", "", 0, 0, command_show, .summary = "Show the settings" },
    { "stats", "[on|off]", 0, 1, command_stats,
      .summary = "Show the engine's counters, now or after each statement" },
    { "system", "COMMAND...", 1, ANY_NUMBER, command_shell, "The same as .shell", .operand = OPERAND_FILE },
    { "tables", "[PATTERN]", 0, 1, command_tables, "List the tables and views, or those LIKE PATTERN",
      .operand = OPERAND_TABLE },
    { "timeout", "[MS]", 0, 1, command_timeout, .summary = "Wait up to MS milliseconds for another writer" },
    { "timer", "on|off", 1, 1, command_timer, .summary = "Show how long SQL takes" },
    { "version", "", 0, 0, command_version, .summary = "Show the version and the back end" },
    { "violations", "", 0, 0, command_violations, "Show what the violation log holds about this database",
      .abbreviation = "v" },
    { "vme", "[MODE|purge|warm SIZE]", 0, 2, command_vme, "Show or tune the Virtual Memory Engine",
      "  MODE       CFI, C-I or --I encrypt; CFi, C-i or --i only authenticate\n"
      "  purge      Move the warm store's pages to the cold store\n"
      "  warm SIZE  Resize the warm store, such as to 80MiB\n",
      .operand = OPERAND_VME_MODE },
    { "width", "[N]...", 0, ANY_NUMBER, command_width, "Set the widths of aligned columns",
      .details = "  0 fits the values, and a negative width aligns them right.\n" },
    { 0 },
};
