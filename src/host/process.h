/* process.h (untrusted): settings for the whole process. */
#pragma once

/* Keeps plaintext out of core dumps, and the user's other processes out of this one's memory. Makes a write
 * past `ulimit -f` an error instead of a death. */
void host_harden_process(void);
