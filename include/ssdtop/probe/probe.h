/* Reads the running machine. Wakes no device, and is safe on several threads at once. */
#pragma once

#include "ssdtop/model/facts.h"

#include <stdbool.h>

/* What to look for on the running machine. */

struct discovery_options {
	bool all;                 /* loop, zram and RAM devices too */
	const char *const *named; /* or just these of them, by kernel name; ends with NULL */
	bool uses_store;          /* add labels and what earlier runs saw, and remember this one */
	bool complains;           /* errors in stored files go to stderr, not the findings */
	bool rereads_errors;      /* if a drive's link has counted errors, see whether they rise */
	bool reads_space;         /* discover_machine() also notes filesystems that are full */
};

struct facts *probe_facts(const struct discovery_options *options);

void probe_mounts(struct facts *facts); /* rereads only the mounts */

/* Around any other use of libudev: even separate contexts share the key of their hash tables. */
void probe_lock_udev(void);
void probe_unlock_udev(void);

/* They change when a block device or an array does, and when a mount does. Neither touches
 * hardware. */
uint64_t probe_fingerprint(void);
uint64_t probe_mounts_fingerprint(void);

/* The link of a PCI function as it is now. Reading it takes an idle link out of power saving. */
struct link_facts probe_link(const struct pci_function *function);

/* Its AER counts. The kernel keeps them in memory, so reading them wakes nothing. */
struct pcie_errors probe_pcie_errors(const struct pci_function *function);

/* Whether requests are in flight on the drive, or on any of its paths. */
bool probe_is_busy(const struct drive *drive);
