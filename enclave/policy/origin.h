/* origin.h (trusted): the flags with which a statement is compiled. It is read ahead of SQLite's source too.
 */
#pragma once

/* Whose rights a statement has. These lie in the unused bits of the flags that SQLite keeps with it, so they
 * hold when it is compiled again. */
enum {
    BY_MODULE = 0x00, /* as FTS5 reads its own tables; also any that was not compiled here */
    BY_CLIENT = 0x10,
    BY_DEFINER = 0x20,
    BY_ENCLAVE = 0x30,
    BY_WHOM = 0x30,
    /* These two are for the enclave's own. */
    CHANGES_RULES = 0x40,   /* it ends by loading them again, as other connections will */
    TAKES_WRITE_LOCK = 0x02 /* which SQLite defines and ignores */
};
