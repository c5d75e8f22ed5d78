/* The default directory of recordings, its size limit, and the last error of `record`. Every call
 * but recordings_take_deletions() may block. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct recording_file {
	const char *name;
	struct stat status;
};

const char *recordings_dir(struct arena *arena); /* NULL if the user has no home */

/* The last written first. Returns 0 or a negative errno; a missing directory is empty. */
int recordings_list(struct arena *arena, struct recording_file **files, size_t *count);

bool recordings_is_being_written(const char *path);

/* The newest recording. NULL if there is none, or if a later `record` could not record. */
const char *recordings_latest(struct arena *arena, struct error *err);

/* Keeps the cause for recordings_latest, as under Steam nobody sees standard error. NULL clears it.
 */
void recordings_set_failure(const char *cause);

/* Also stores it for later runs. */
int recordings_set_limit(uint64_t limit_bytes, struct error *err);

/* A sentence on what this process has deleted since the last call, or NULL. The caller frees it. */
char *recordings_take_deletions(void);
