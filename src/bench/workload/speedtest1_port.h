/* speedtest1_port.h: included ahead of SQLite's unmodified test/speedtest1.c, so that its main runs on a
 * connection that we open, and where there is no standard I/O. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#include <sqlite3.h>

int speedtest1_main(int argc, char **argv);
int speedtest1_print(const char *format, ...) __attribute__((format(printf, 1, 2)));
int speedtest1_vprint(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
_Noreturn void speedtest1_exit(void);
int speedtest1_connect(sqlite3 **db);

#ifdef SPEEDTEST1_REDIRECT
#define SQLITE_SPEEDTEST1_WASM /* makes main reset its state, so that it can run again */
#define main speedtest1_main
#define sqlite3_open_v2(name, db, flags, vfs) speedtest1_connect(db)
#define sqlite3_close(db) 0
#define exit(status) speedtest1_exit()

/* Files serve only options that we never pass. */
#undef __linux__
#undef stdout
#undef printf
#undef fprintf
#define FILE void
#define stdout NULL
#define printf speedtest1_print
#define vfprintf(file, format, arguments) speedtest1_vprint(format, arguments)
#define fprintf(...) 0
#define fwrite(...) 0
#define fflush(file) 0
#define fopen(...) NULL
#define fclose(file) 0
#define unlink(name) 0
#endif
