// Preloaded into the program, this stands in for what a test can't do to a machine.
//
// SHIM_SLEEP names a file. Once it exists, the machine has slept for an hour.
// SHIM_SYNCS names a file that gets a line for each sync, with the name that the synced file had then.

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
  int outcome = syscall(SYS_clock_gettime, clock, time);
  const char *trigger = getenv("SHIM_SLEEP");
  if ((clock == CLOCK_BOOTTIME || clock == CLOCK_REALTIME) && trigger && access(trigger, F_OK) == 0) {
    time->tv_sec += 3600;
  }
  return outcome;
}

static int logged_sync(long call, int file) {
  char link[64], name[4096] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  FILE *log = getenv("SHIM_SYNCS") ? fopen(getenv("SHIM_SYNCS"), "a") : NULL;
  if (log && readlink(link, name, sizeof name - 1) > 0) fprintf(log, "%s\n", name);
  if (log) fclose(log);
  return syscall(call, file);
}

int fsync(int file) { return logged_sync(SYS_fsync, file); }

int fdatasync(int file) { return logged_sync(SYS_fdatasync, file); }
