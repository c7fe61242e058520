/* steps.h: what workloads are made of. The world's seed chooses the details. A step opens the database if it
 * has to, and ends as a request does: settled, unless the user defers that. */
#pragma once

#include "simulation/tools.h"

#define BACKUP "/backup"
#define RESTORED "/restored"

typedef ss_status step(struct user *user);

/* Writes the first page and `count` from `first_page` on, and leaves the write open. */
ss_status change_pages(struct user *user, uint64_t first_page, uint64_t count, struct state **state);
/* The same with `change`, or with one drawn for each page if that is CHANGES. The first page gets a patch. */
ss_status touch_pages(struct user *user, uint64_t first_page, uint64_t count, enum page_change change,
                      struct state **state);
ss_status commit_touches(struct user *user, uint64_t first_page, uint64_t count, enum page_change change);

step read_all;
step commit_a_little;
step commit_blocks_of_patches; /* once the pages are there */
step commit_several_records;
step commit_past_the_log;
step fill_the_log; /* from empty, to where the next few commits reach its bound */
step roll_back_a_little;
step roll_back_past_the_log;
step shrink;
step grow;
step shrink_and_grow; /* in one commit */
step vacuum;

step pose_as_format_2; /* as an earlier release would have left the file */

step defer; /* synchronous=NORMAL */
step stop_deferring;

/* The guest's key. Each does nothing if there is nothing to do. */
step add_guest;
step remove_guest;
step rotate;
step encrypt_file;

/* These leave the user's snapshot open. */
ss_status set_annex(struct user *user, size_t size);
step change_annex;
step hold_file;

step close_file;
step be_killed;
step lose_power;
step verify;
step adopt;
step back_up;
step restore;

step hold_snapshot;
step release_snapshot;
step switch_user;
