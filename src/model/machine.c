#include "ssdtop/model/machine.h"

#include "ssdtop/base/text.h"

const char *const attach_names[] = { "unknown", "cpu", "chipset" };
const char *const member_state_names[] = { "active", "rebuilding", "spare", "failed" };
const char *const severity_names[] = { "note", "warning" };
const char *const slot_source_names[] = { "inferred", "board", "firmware", "user" };
const char *const array_state_names[] = { NULL, "healthy", "degraded", "failed", "inactive" };
const char *const slot_form_names[] = { NULL, "m.2", "u.2", "card" };
const char *const transport_names[] = { NULL,     "nvme", "sata", "pata", "sas", "scsi",   "usb",
					"virtio", "mmc",  "loop", "zram", "ram", "virtual" };
const char *const evidence_names[] = { NULL,   "model-labelled", "convention",
				       "page", "firmware",       "user" };
const char *const offline_names[] = { NULL, "offline", "transport-offline", "dead", "no-capacity" };

struct machine *machine_new(void)
{
	struct arena *arena = arena_new();
	struct machine *machine = arena_alloc(arena, sizeof(*machine));

	machine->arena = arena;
	return machine;
}

void machine_free(struct machine *machine)
{
	if (machine)
		arena_free(machine->arena);
}

struct node *machine_add_node(struct machine *machine, const struct node *parent,
			      enum node_kind kind, const char *id, const char *name)
{
	struct node *node = arena_alloc(machine->arena, sizeof(*node));

	*node = (struct node){ .id = id, .parent = parent, .kind = kind, .name = name };
	node->attach = parent ? parent->attach : ATTACH_UNKNOWN;
	*ARENA_PUSH(machine->arena, machine->nodes, machine->node_count) = node;
	return node;
}

const struct drive *machine_drive(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->drive_count; i++) {
		if (text_equal(machine->drives[i]->name, name))
			return machine->drives[i];
	}
	return NULL;
}

const struct drive *machine_drive_by_id(const struct machine *machine, const char *id)
{
	for (size_t i = 0; i < machine->drive_count; i++) {
		if (text_equal(machine->drives[i]->id, id))
			return machine->drives[i];
	}
	return NULL;
}

const struct array *machine_array(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->array_count; i++) {
		if (text_equal(machine->arrays[i]->name, name))
			return machine->arrays[i];
	}
	return NULL;
}

bool array_uses(const struct array *array, const struct drive *drive)
{
	return name_list_has((struct name_list){ array->drive_names, array->drive_count },
			     drive->name);
}

bool drive_is_physical(const struct drive *drive)
{
	return drive->transport < TRANSPORT_LOOP;
}

bool drive_is_slow_medium(const struct drive *drive)
{
	return drive_can_sleep(drive) &&
	       (!drive_is_flash(drive) || drive->removable || drive->transport == TRANSPORT_MMC);
}

bool drive_can_sleep(const struct drive *drive)
{
	return drive && drive_is_physical(drive) && drive->transport != TRANSPORT_VIRTIO;
}

/* Soldered eMMC has no speed class. */
bool drive_is_unpluggable(const struct drive *drive)
{
	return drive->transport == TRANSPORT_USB || drive->speed_class ||
	       node_is_external(drive->parent);
}

bool drive_is_below(const struct drive *drive, const struct node *node)
{
	for (const struct node *above = drive->parent; above; above = above->parent) {
		if (above == node)
			return true;
	}
	return false;
}

struct finding *finding_add(struct machine *machine, const char *id, enum severity severity,
			    const char *text, const char *advice)
{
	struct finding *at = ARENA_PUSH(machine->arena, machine->findings, machine->finding_count);

	for (; at > machine->findings && at[-1].severity < severity; at--)
		at[0] = at[-1];
	*at = (struct finding){ .id = id, .severity = severity, .text = text, .advice = advice };
	return at;
}

void finding_add_device(struct machine *machine, struct finding *finding, const char *name)
{
	*ARENA_PUSH(machine->arena, finding->devices, finding->device_count) = name;
}

uint64_t pcie_bytes_per_s(int gen, int width)
{
	static const uint64_t lane_mb_per_s[] = { 0, 250, 500, 985, 1969, 3938, 7563 };

	if (gen < 0 || gen >= (int)COUNT_OF(lane_mb_per_s) || width < 0)
		return 0;
	return lane_mb_per_s[gen] * 1000000 * (uint64_t)width;
}

uint64_t serial_bytes_per_s(enum transport transport, uint64_t bits_per_s)
{
	const uint64_t gbit = 1000000000;

	if (transport == TRANSPORT_MMC || (transport == TRANSPORT_USB && bits_per_s < 5 * gbit))
		return bits_per_s / 8;
	if (transport == TRANSPORT_USB && bits_per_s > 5 * gbit)
		return bits_per_s / 8 * 128 / 132; /* 128b/132b */
	if (transport == TRANSPORT_SAS && bits_per_s > 12 * gbit)
		return bits_per_s / 8 * 128 / 150; /* 128b/150b */
	return bits_per_s / 10;                    /* 8b/10b */
}

uint64_t drive_link_bytes_per_s(const struct drive *drive)
{
	return pcie_bytes_per_s(drive->link.gen, drive->link.width)
		       ?: serial_bytes_per_s(drive->transport, drive->serial_link.bits_per_s);
}

uint64_t drive_best_link_bytes_per_s(const struct drive *drive)
{
	return pcie_bytes_per_s(drive->link.drive_gen, drive->link.drive_width)
		       ?: serial_bytes_per_s(drive->transport, drive->serial_link.drive_bits_per_s);
}

/* A VMD is on a drive's path but not among its parents, as it has no lanes of its own. */
bool drive_is_behind_vmd(const struct machine *machine, const struct drive *drive)
{
	for (size_t i = 0; drive->path_count > 1 && i < machine->node_count; i++) {
		const struct node *node = machine->nodes[i];

		if (text_equal(node->role, "VMD") && text_equal(node->address, drive->path[0]))
			return true;
	}
	return false;
}

bool node_is_external(const struct node *node)
{
	while (node && !node->is_tunnel)
		node = node->parent;
	return node != NULL;
}

bool node_is_empty_port(const struct machine *machine, const struct node *node)
{
	for (size_t i = 0; i < machine->node_count; i++) {
		if (machine->nodes[i]->parent == node)
			return false;
	}
	return node->kind == NODE_PORT;
}

struct slot slot_above(const struct node *node)
{
	for (; node && node->kind != NODE_CHIPSET; node = node->parent) {
		if (node->slot.name)
			return node->slot;
	}
	return (struct slot){ 0 };
}

const struct node *port_occupant(const struct machine *machine, const struct node *port)
{
	for (size_t i = 0; i < machine->node_count; i++) {
		if (machine->nodes[i]->parent == port)
			return machine->nodes[i];
	}
	return NULL;
}

const struct node *port_gpu(const struct machine *machine, const struct node *port)
{
	const struct node *card = port_occupant(machine, port);

	return card && card->kind == NODE_CARD && text_equal(card->role, "GPU") ? card : NULL;
}

const struct drive *port_nvme_drive(const struct machine *machine, const struct node *port)
{
	for (size_t i = 0; i < machine->drive_count; i++) {
		const struct drive *drive = machine->drives[i];

		if (drive->transport == TRANSPORT_NVME && drive_is_below(drive, port))
			return drive;
	}
	return NULL;
}

struct pcie_link port_usable_link(const struct node *port)
{
	const struct connector *wired = &port->connector;
	struct pcie_link link = port->link;

	if (wired->gen && (!link.port_gen || wired->gen < link.port_gen))
		link.port_gen = wired->gen;
	if (wired->width && (!link.port_width || wired->width < link.port_width))
		link.port_width = wired->width;
	link.port_may_be_capped &= link.gen < link.port_gen;
	return link;
}

const struct node *machine_slot_named(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->node_count; i++) {
		const struct node *node = machine->nodes[i];

		if (node->connector.rank && text_equal(node->slot.name, name))
			return node;
	}
	return NULL;
}

const struct node *machine_slot_at(const struct machine *machine, int rank)
{
	for (size_t i = 0; i < machine->node_count; i++) {
		if (machine->nodes[i]->connector.rank == rank)
			return machine->nodes[i];
	}
	return NULL;
}

const struct finding *machine_verdict_finding(const struct machine *machine,
					      const struct drive *drive)
{
	for (size_t i = 0; i < machine->finding_count; i++) {
		const struct finding *finding = &machine->findings[i];

		if (finding->is_verdict && finding->device_count &&
		    text_equal(finding->devices[0], drive->name))
			return finding;
	}
	return NULL;
}
