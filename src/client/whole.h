/* whole.h (untrusted): copies all of a schema, such as "main", to a file or from one. Each copy is one
 * snapshot, and takes effect whole or not at all. A file is judged by its anchor and its path as when it is
 * opened. */
#pragma once

#include "client/maintenance.h"

enum file_kind {
    FILE_NONE,     /* missing, or empty where no database was */
    FILE_PLAIN,    /* ordinary SQLite */
    FILE_BACKUP,   /* made by `sqlshield backup` */
    FILE_DATABASE, /* or anything else, for an opening to judge */
};

/* Nothing authenticates this. At a path where the home has seen a database, any file counts as one. */
enum file_kind guess_file_kind(const char *path);

/* What client_save checks of the name alone. */
ss_status client_check_save(struct client *client, const char *target);
/* These two use the key flags that the client was opened with, and failing that a key file in the home.
 * A database at `target` gets the contents in an ordinary commit, and keeps its id and keys. Else a new one
 * is made, in place of a plain file or a backup if need be. Either ends up encrypted. */
ss_status client_save(struct client *client, const char *schema, const char *target);
/* From a database or a backup, which `source_info` describes afterwards. */
ss_status client_load(struct client *client, const char *schema, const char *source,
                      struct database_info *source_info);

/* Makes a new encrypted database, whose one slot is for `secret`. SS_BUSY if `target` exists, unless it
 * `replaces`. */
ss_status client_save_new(struct client *client, const char *schema, const char *target,
                          const struct secret *secret, bool replaces);

/* A database in TMPDIR, under a key that is never stored, in which to put together what is to be loaded. */
struct stage {
    struct client *client;
    struct new_file file;
    struct secret key;
};

/* Close it whatever the result. */
ss_status stage_open(struct stage *stage, struct ss_error *error);
/* A client_cancel that came while the stage was filled still counts. */
ss_status client_load_stage(struct client *client, const char *schema, const struct stage *stage);
/* For a client with a server: client_save and client_load, with the stage in the place of its schema. The
 * error and the notice are the stage's. */
ss_status client_save_stage(const struct client *client, struct stage *stage, const char *target);
ss_status client_fill_stage(const struct client *client, struct stage *stage, const char *source,
                            struct database_info *source_info);
void stage_close(struct stage *stage);

/* Attaches as `name` a copy of `schema` that is rebuilt from its rows, with the same rowids. */
ss_status client_rebuild(struct client *client, const char *schema, const char *name);
/* Gives such a copy to the sink, as an ordinary SQLite file. */
ss_status client_read_image(struct client *client, const char *name, struct image_sink sink);
/* The same, into a file that has just been begun. */
ss_status client_write_image(struct client *client, const char *name, const struct new_file *file);
