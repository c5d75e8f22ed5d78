/* What the files of src/catalog share. */
#pragma once

#include "ssdtop/catalog/catalog.h"

/* cache.c: the file of cached verdicts. Neither call fails: a bad file counts as empty. */

/* Fills the entries whose name, size and mtime it knows. */
void catalog_cache_load(struct catalog *catalog);
void catalog_cache_save(struct catalog *catalog); /* if it is stale */

/* The JSON keys of an entry's `stutter_counts`. */
extern const char *const catalog_cause_keys[STUTTER_CAUSE_COUNT];
