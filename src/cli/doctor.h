/* doctor.h (untrusted): the `doctor` command. Its status is 1 if this build cannot work on this machine. */
#pragma once

int doctor_main(int argc, char **argv);
