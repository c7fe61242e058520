/* existing.h (untrusted): keeps an imported dump from doubling or dropping what the database had before. The
 * list of those objects is a temporary table, so it lasts from file to file, and follows a rollback. */
#pragma once

#include "dump/head.h"
#include "load/import.h"
#include "load/job.h"

#define EXISTING_OBJECTS "temp.sqlshield_existing"

/* The first call in a transaction makes the list, and later ones bring it up to date. */
void list_existing(struct job *job, enum on_existing on_existing);
/* Whether there is a list, and an object of that name is not on it. --replace never drops one. */
bool is_from_earlier_file(struct job *job, const char *name);
#define FROM_EARLIER_FILE                                                                                    \
    "an earlier file of this import has that name too; import the first with --replace, and then the "       \
    "others with --append"
/* The tables that are not on the list. */
int64_t count_new_tables(struct job *job);
/* Does what import->on_existing asks before a statement that names an object. False if it is not to run. */
bool clear_the_way(struct job *job, struct import *import, const struct head *head);
