/* The raw output of probe/, from which topology/ builds a machine. Unknown is NULL or 0. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/stack.h"

struct stack_facts {
	struct volume *volumes;
	size_t volume_count;
	struct array *arrays; /* topology/ adds drives, mounts and ceiling */
	size_t array_count;
	struct arena *mounts_arena; /* separate, as mounts change far more often */
	struct mount *mounts;
	size_t mount_count;
	struct name_list held; /* swap, and filesystems mounted in any namespace. Not stored */
	enum trim_schedule trim_schedule;
};

/* One end of a PCIe link. */
struct link_facts {
	int gen, width, max_gen, max_width;
	bool asleep;      /* gen and width were not read; max_* may have been */
	bool cap_is_read; /* ports only: `max_gen` includes any speed cap set by the board */
};

struct pci_function {
	const char *address;               /* "0000:01:00.0" */
	const struct pci_function *parent; /* a bridge or a VMD; NULL on a root bus */
	uint32_t domain, bus, device, function;
	uint32_t vendor_id, device_id;
	uint32_t class_code; /* class and subclass: 0x0108 */
	const char *vendor_name, *name, *driver;
	bool express; /* PCIe, not conventional PCI */
	bool removable;
	bool is_dead;           /* an NVMe controller that the kernel has given up on */
	struct link_facts link; /* of bridges, controllers and graphics cards only */
	struct pcie_errors errors;
	int hidden_nvme_count;
	int acpi_slot;    /* ACPI's slot number for this port or card */
	int hotplug_slot; /* the number of the hot-plug slot below this port */
};

enum slot_usage { USAGE_UNKNOWN, USAGE_AVAILABLE, USAGE_IN_USE };

/* An SMBIOS System Slots (type 9) record. Many are wrong. */
struct slot_record {
	const char *name;
	const char *address; /* of the slot's port, or of the card in it */
	int width;
	enum slot_form form;
	enum slot_usage usage;
	bool takes_no_drive; /* meant for a wireless or conventional PCI card */
};

enum chassis { CHASSIS_UNKNOWN, CHASSIS_DESKTOP, CHASSIS_COMPACT, CHASSIS_LAPTOP, CHASSIS_SERVER };

/* Values of pci_function.class_code. */
enum {
	PCI_KIND_IDE = 0x0101,
	PCI_KIND_RAID = 0x0104,
	PCI_KIND_SATA = 0x0106,
	PCI_KIND_SAS = 0x0107,
	PCI_KIND_NVME = 0x0108,
	PCI_KIND_WIRELESS = 0x0280,
	PCI_KIND_ISA = 0x0601,
	PCI_KIND_BRIDGE = 0x0604,
	PCI_KIND_SD = 0x0805,
	PCI_KIND_USB = 0x0c03,
};

#define PCI_BASE_KIND_DISPLAY 0x03
#define PCI_BASE_KIND_STORAGE 0x01 /* class_code >> 8 of every mass storage controller */

struct disk_facts {
	struct drive drive;   /* what does not depend on the tree; `id` only from a capture */
	const char *identity; /* serial number or WWID; never shown */
};

struct facts {
	struct arena *arena;
	const char *board_vendor, *board_name, *cpu_name;
	bool is_virtual;
	enum chassis chassis;
	bool smbios_read, smbios_needs_root;
	struct slot_record *slot_records;
	size_t slot_record_count;
	uint64_t tunnel_bits_per_s; /* of the fastest Thunderbolt or USB4 cable */
	bool tunnel_rates_differ;
	struct pci_function **functions; /* parents before their children */
	size_t function_count;
	struct disk_facts *disks;
	size_t disk_count;
	struct stack_facts stacks;
};

struct facts *facts_new(void);
void facts_free(struct facts *facts); /* accepts NULL */

const struct pci_function *facts_function(const struct facts *facts, const char *address);

/* Sets the numbers from "0000:01:00.0", ended by a slash or the end of the text. A VMD's domain has
 * five digits. */
bool function_parse_address(const char *text, struct pci_function *out);

/* Whether drives can attach to it: a storage, USB or SD host controller. */
bool function_is_controller(const struct pci_function *function);

/* A sleeping link is not read, so copy its last known values from `earlier`. */
void facts_keep_sleeping_links(struct facts *facts, const struct facts *earlier);
