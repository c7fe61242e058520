/* epc_model_trap.h (untrusted): catches the EPC model's faults and keeps its account of time. A fault is
 * charged the cipher's work and a transition. What the host spends on signals and protection is taken out. */
#pragma once

#include <stdint.h>

/* Takes SIGSEGV for the calling thread's faults. A stray one goes to whoever had the signal before. */
void epc_trap_install(void);
uint64_t epc_trap_faults(void);
/* Modelled time less real time, so far. */
double epc_trap_correction_seconds(void);
