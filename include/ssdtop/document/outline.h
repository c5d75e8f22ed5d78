/* The tree flattened into rows of text, for `ssdtop tree` and the screen alike. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

enum row_kind { ROW_NODE, ROW_DRIVE, ROW_ARRAY, ROW_MEMBER };

/* No text is NULL. They are not sanitized; print them through text.h. */
struct outline_row {
	enum row_kind kind;
	const char *key;            /* unique, and the same in the next tree: keeps a selection */
	const struct node *node;    /* ROW_NODE */
	const struct drive *drive;  /* ROW_DRIVE, and ROW_MEMBER where it is known */
	const struct node *port;    /* that shares the row, or NULL */
	const struct array *array;  /* ROW_ARRAY and ROW_MEMBER */
	const char *branches;       /* "│  ├─ ", or the same in ASCII */
	const char *branches_below; /* for further lines that belong to this row: "│  │  " */
	const char *place;     /* "CPU", "Chipset", "M.2_1", "~x4 port 2" (inferred), "RAID0" */
	const char *name;      /* "nvme0n1", "md0"; empty for a node */
	const char *title;     /* "970 EVO Plus", "B550", "AHCI", "sda + sdb" */
	const char *size;      /* "1 TB" */
	const char *link;      /* "Gen3 x4", "6 Gb/s", "asleep"; a state for arrays and members */
	const char *link_note; /* what it falls short of: "drive Gen4", "drive 6 Gb/s" */
	const char *use;       /* "/, /home", "md0" */
	bool alert;            /* there is a warning about it */
	uint64_t ceiling_bytes_per_s;
	uint64_t link_bytes_per_s;    /* of its own link, ignoring the uplinks */
	const struct pcie_link *pcie; /* never NULL; zeroed where it has none */
	const struct slot *slot;      /* the same */
	const char *port_id;          /* what a label would name; NULL if nothing */
	int parent_row;               /* in `tree_rows`; -1 at the top */
};

/* The findings; then, as notes without an id, each NVMe drive's verdict that no finding holds, and
 * whether root would tell more. Advice that would come twice is left out. A brief list lacks what
 * the user cannot act on. */
struct remarks {
	struct finding *items;
	size_t count;
};

struct remarks machine_remarks(struct arena *arena, const struct machine *machine, bool is_brief);

struct outline {
	struct arena *arena;
	struct outline_row *rows;
	size_t row_count;
	const struct outline_row *tree_rows; /* `rows`, unless those are a flat list */
	struct remarks remarks;              /* the brief ones */
};

enum outline_scope {
	OUTLINE_DRIVES, /* the nodes that lead to a drive, then arrays and their members */
	OUTLINE_SLOTS,  /* flat: the board's slots, filled or free, then the other drives */
};

/* A port shares its row with the one thing in it. The rows point into `machine`. */
struct outline *outline_new(const struct machine *machine, enum outline_scope scope);
void outline_free(struct outline *outline); /* accepts NULL */

bool outline_has_guessed_name(const struct outline *outline);

/* The best link that the row's slot offers: "Gen4 x4", or "~Gen4 x4" where that is a guess. */
const char *format_slot_link(struct arena *arena, const struct outline_row *row);

const char *format_board(struct arena *arena, const struct machine *machine); /* may be empty */

#define ROOT_HINT "Run 'sudo ssdtop tree' once: the firmware may know the slots' real names"

/* Whether the finding is about the row's drive or array. */
bool outline_row_has_finding(const struct outline_row *row, const struct finding *finding);

struct detail {
	const char *label; /* "Link" */
	const char *text;  /* "Gen3 x4; the drive can do Gen4 x4, the port Gen3 x4" */
};

struct detail_list {
	struct detail *items;
	size_t count;
};

/* Does not copy the texts. */
void detail_list_add(struct arena *arena, struct detail_list *list, const char *label,
		     const char *text);

/* All that is known about a row, in sentences; what is unknown says so, with the reason.
 * `sample` adds used space, and may be NULL. */
struct detail_list outline_details(struct arena *arena, const struct machine *machine,
				   const struct sample *sample, const struct outline_row *row);
