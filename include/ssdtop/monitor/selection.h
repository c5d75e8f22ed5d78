/* The drives and arrays that a user named, and their part of each sample. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

struct selection;

/* Each argument is a name, a /dev path or a link to one. A partition stands for its drive, and a
 * device-mapper device or a directory for what lies below it. `arguments` ends with NULL. */
struct selection *selection_new(char *const *arguments);
void selection_free(struct selection *selection); /* accepts NULL */

/* The one drive or array of `machine` that a word stands for: by any of the names above, a slot's
 * or filesystem's label, or a file or directory on it. Of several it is the first. Unless
 * `is_local`, only the tree is searched. NULL with -ENOENT if the word names nothing, or with
 * -ENODEV if what it names is on no drive. */
const char *selection_find_device(const struct machine *machine, bool is_local, const char *word,
				  struct error *err);

/* Kernel names, each once, in the order given; ends with NULL. */
const char *const *selection_names(const struct selection *selection);

/* Fails if an argument matches no device; the error lists the available ones. */
int selection_check(const struct selection *selection, const struct machine *machine,
		    struct error *err);

/* The named devices alone; one that is gone is COUNTERS_UNREADABLE. The totals are those of the
 * drives that were named or lie below a named array, each once. Loop, zram and RAM devices count
 * only if no physical drive is selected, so that no I/O is counted twice.
 * Events are those of these devices, of the drives below them and of those drives' links.
 * Valid until the next call. */
const struct sample *selection_apply(struct selection *selection, const struct machine *machine,
				     const struct sample *sample);
