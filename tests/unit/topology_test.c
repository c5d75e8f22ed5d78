#include "../../src/topology/internal.h"
#include "seeded.h"

#include "ssdtop/base/text.h"
#include "ssdtop/document/outline.h"
#include "ssdtop/topology/topology.h"

#include <math.h>

#define PCI_KIND_HOST 0x0600
#define MB UINT64_C(1000000)
#define INTEL(device) (0x80860000U | (device))
#define AMD(device) (0x10220000U | (device))

static struct facts *facts;
static struct machine *machine;

static void set_up(void)
{
	facts = facts_new();
}

static void tear_down(void)
{
	machine_free(machine);
	facts_free(facts);
}

TestSuite(topology, .init = set_up, .fini = tear_down);

/* The tree must outlive its facts. */
static void build(void)
{
	machine = machine_from_facts(facts);
	facts_free(facts);
	facts = NULL;
}

static struct pci_function *add(const struct pci_function *parent, uint32_t device, uint32_t ids,
				uint32_t class_code, int gen, int width)
{
	struct pci_function *function = arena_alloc(facts->arena, sizeof(*function));

	*function = (struct pci_function){
		.address = arena_printf(facts->arena, "function %zu", facts->function_count),
		.parent = parent,
		.device = device,
		.vendor_id = ids >> 16,
		.device_id = ids & 0xffff,
		.class_code = class_code,
		.express = gen,
		.link = { gen, width, gen, width, .asleep = false },
	};
	*ARENA_PUSH(facts->arena, facts->functions, facts->function_count) = function;
	return function;
}

static struct pci_function *add_bridge(const struct pci_function *parent, uint32_t device,
				       uint32_t ids, int gen)
{
	return add(parent, device, ids, PCI_KIND_BRIDGE, gen, 4);
}

static void add_isa_bridge(uint32_t ids)
{
	add(NULL, 0x1f, ids, PCI_KIND_ISA, 0, 0);
}

static struct drive *add_drive(const struct pci_function *controller, enum transport transport)
{
	const char *name = arena_printf(facts->arena, "disk%zu", facts->disk_count);
	struct drive *drive = &ARENA_PUSH(facts->arena, facts->disks, facts->disk_count)->drive;

	*drive = (struct drive){ .name = name,
				 .controller = controller->address,
				 .transport = transport };
	if (transport == TRANSPORT_SATA)
		drive->serial_link.bits_per_s = 6000 * MB;
	return drive;
}

static struct pci_function *add_nvme(const struct pci_function *port)
{
	struct pci_function *controller =
		add(port, 0, 0x144da808, PCI_KIND_NVME, port->link.gen, 4);

	add_drive(controller, TRANSPORT_NVME);
	return controller;
}

static void expect_drive(size_t index, enum attach attach, uint64_t ceiling_mb_per_s)
{
	cr_expect_eq(machine->drives[index]->attach, attach);
	cr_expect_eq(machine->drives[index]->ceiling_bytes_per_s, ceiling_mb_per_s * MB);
}

Test(topology, an_invisible_uplink_limits_the_chipsets_ports_only)
{
	add_isa_bridge(INTEL(0xa143));
	add_nvme(add_bridge(NULL, 0x01, INTEL(0x1901), 3));
	add_nvme(add_bridge(NULL, 0x1d, INTEL(0xa118), 3));
	build();
	expect_drive(0, ATTACH_CPU, 3940);
	expect_drive(1, ATTACH_CHIPSET, 2000);

	struct outline *outline = outline_new(machine, OUTLINE_DRIVES);
	struct detail_list details =
		outline_details(outline->arena, machine, NULL, &outline->rows[3]);
	const char *ceiling = "";

	for (size_t i = 0; i < details.count; i++)
		ceiling = text_equal(details.items[i].label, "Ceiling") ? details.items[i].text
									: ceiling;
	cr_expect_str_eq(ceiling, "2 GB/s, set by the H110 chipset uplink (Gen2 x4)");
	outline_free(outline);
}

Test(topology, an_older_cpu_halves_the_z590_uplink)
{
	add(NULL, 0, INTEL(0x9b33), PCI_KIND_HOST, 0, 0);
	add_isa_bridge(INTEL(0x4385));
	facts->board_name = "Example Z590-A";
	build();
	cr_expect_str_eq(machine->nodes[1]->name, "Z590");
	cr_expect_eq(machine->nodes[1]->link.width, 4);
}

Test(topology, ports_below_a_vmd_keep_their_owner)
{
	add_isa_bridge(INTEL(0x7a84));

	const struct pci_function *vmd = add(NULL, 0x0e, INTEL(0x467f), PCI_KIND_RAID, 0, 0);

	for (uint32_t device = 0x06; device <= 0x1b; device += 0x15) {
		struct pci_function *port = add_bridge(vmd, device, INTEL(0x464d), 4);

		port->domain = add_nvme(port)->domain = 0x10000;
	}
	build();
	expect_drive(0, ATTACH_CPU, 7876);
	expect_drive(1, ATTACH_CHIPSET, 7876);
	cr_expect_eq(machine->drives[1]->path_count, 3);
}

Test(topology, chained_chipsets_share_an_uplink_and_inner_links_do_not_count)
{
	add_isa_bridge(AMD(0x790e));

	const struct pci_function *root = add_bridge(NULL, 2, AMD(0x14db), 3);
	const struct pci_function *first = add_bridge(root, 0, AMD(0x43f4), 3);
	const struct pci_function *second =
		add_bridge(add_bridge(first, 8, AMD(0x43f5), 4), 0, AMD(0x43f4), 4);
	const struct pci_function *inner = add(second, 0x0d, AMD(0x43f5), PCI_KIND_BRIDGE, 1, 1);

	add_nvme(add_bridge(second, 0, AMD(0x43f5), 4));
	add_drive(add(inner, 0, AMD(0x43f6), PCI_KIND_SATA, 1, 1), TRANSPORT_SATA);
	build();
	expect_drive(0, ATTACH_CHIPSET, 3940);
	expect_drive(1, ATTACH_CHIPSET, 600);
}

Test(topology, a_tunnels_nominal_speed_is_no_ceiling)
{
	struct pci_function *dock =
		add_bridge(add_bridge(NULL, 7, INTEL(0x9a23), 1), 0, INTEL(0x15ef), 1);

	dock->removable = true;
	add_nvme(add_bridge(dock, 1, INTEL(0x15ef), 3));
	build();
	cr_expect_eq(machine->drives[0]->ceiling_bytes_per_s, 3940 * MB);
}

Test(topology, lanes_are_unknown_in_a_virtual_machine)
{
	facts->is_virtual = true;
	add_isa_bridge(INTEL(0x2918));
	add_nvme(add_bridge(NULL, 0x1c, 0x1b36000c, 4));
	build();
	expect_drive(0, ATTACH_UNKNOWN, 7876);
}

Test(topology, lanes_are_unknown_on_an_unlisted_platform)
{
	add_isa_bridge(INTEL(0xfffe));
	add_nvme(add_bridge(NULL, 0x1c, INTEL(0xfffd), 3));
	build();
	expect_drive(0, ATTACH_UNKNOWN, 3940);
}

Test(topology, an_array_stops_at_the_link_that_its_members_share)
{
	const struct pci_function *sata = add(NULL, 0x1f, INTEL(0x8c82), PCI_KIND_SATA, 0, 0);
	struct array *array =
		ARENA_PUSH(facts->arena, facts->stacks.arrays, facts->stacks.array_count);

	add_isa_bridge(INTEL(0x8cc4));
	array->name = "md0";
	for (int i = 0; i < 5; i++)
		ARENA_PUSH(facts->arena, array->members, array->member_count)->device =
			add_drive(sata, TRANSPORT_SATA)->name;
	build();
	cr_expect_eq(machine->arrays[0]->ceiling_bytes_per_s, 2000 * MB);
}

Test(topology, a_sleeping_link_keeps_its_last_figures)
{
	struct facts *earlier = facts;

	add_nvme(add_bridge(NULL, 1, AMD(0x1483), 4));
	facts = facts_new();

	struct pci_function *port = add_bridge(NULL, 1, AMD(0x1483), 0);

	port->link = add_nvme(port)->link = (struct link_facts){ .asleep = true };
	facts_keep_sleeping_links(facts, earlier);
	facts_free(earlier);
	build();
	cr_expect(machine->drives[0]->link.asleep);
	cr_expect_eq(machine->drives[0]->link.gen, 4);
}

Test(topology, cpu_names_are_short)
{
	static const char *const cases[][2] = {
		{ "AMD Ryzen 5 3600 6-Core Processor", "Ryzen 5 3600" },
		{ "AMD Ryzen 7 5700G with Radeon Graphics", "Ryzen 7 5700G" },
		{ "11th Gen Intel(R) Core(TM) i7-11700 @ 2.50GHz", "Core i7-11700" },
		{ "Intel(R) Xeon(R) CPU E5-2670 0 @ 2.60GHz", "Xeon E5-2670" },
		{ "Processor", "Processor" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect_str_eq(cpu_short_name(facts->arena, cases[i][0]), cases[i][1]);
}

/* Random trees of switches, against a reference that knows only the links that were made. */
#define MAX_LINKS 8

static struct model_link {
	const struct pci_function *lower_end;
	const struct model_link *above;
	int mb_per_s;
	bool is_drive;
} model[MAX_LINKS];

static void add_random_link(struct model_link *link, bool is_drive)
{
	static const int lane_mb_per_s[] = { 0, 250, 500, 985, 1969, 3938 };
	int gen = between(1, 5), width = 1 << between(0, 3), index = (int)(link - model);
	const struct model_link *above = &model[between(0, index)];

	above = above == link || above->is_drive ? NULL : above;

	struct pci_function *port = add(above ? above->lower_end : NULL, (uint32_t)index + 1,
					0x10b58747, PCI_KIND_BRIDGE, gen, width);

	*link = (struct model_link){ add(port, 0, 0x10b58747,
					 is_drive ? PCI_KIND_NVME : PCI_KIND_BRIDGE, gen, width),
				     above, lane_mb_per_s[gen] * width, is_drive };
	if (is_drive)
		add_drive(link->lower_end, TRANSPORT_NVME);
}

static bool can_carry(const struct model_link *const *drives, const int *mb_per_s, size_t count)
{
	int loads[MAX_LINKS] = { 0 };

	for (size_t i = 0; i < count; i++) {
		for (const struct model_link *link = drives[i]; link; link = link->above) {
			loads[link - model] += mb_per_s[i];
			if (loads[link - model] > link->mb_per_s)
				return false;
		}
	}
	return true;
}

/* Speeds drives up, in turn or all in step, for as long as no link overflows. */
static double max_mb_per_s(const struct model_link *const *drives, size_t count, bool in_step)
{
	int mb_per_s[MAX_LINKS] = { 0 }, total = 0;
	size_t group = in_step ? count : 1;

	for (size_t first = 0; first < count; first += group) {
		for (int step = 1 << 15; step; step /= 2) {
			for (size_t i = first; i < first + group; i++)
				mb_per_s[i] += step;

			bool fits = can_carry(drives, mb_per_s, count);

			for (size_t i = first; !fits && i < first + group; i++)
				mb_per_s[i] -= step;
			total += fits ? step * (int)group : 0;
		}
	}
	return total;
}

static void check_ceilings(void)
{
	const struct model_link *drives[MAX_LINKS], *working[MAX_LINKS];
	size_t count = 0, working_count = 0;
	struct array *array =
		ARENA_PUSH(facts->arena, facts->stacks.arrays, facts->stacks.array_count);
	bool is_stripe = between(0, 1);

	*array = (struct array){ .name = "md0", .level = is_stripe ? "raid0" : "raid1" };
	for (int i = 0; i < MAX_LINKS; i++) {
		add_random_link(&model[i], between(0, MAX_LINKS - 1) <= i);
		if (!model[i].is_drive)
			continue;

		bool works = !count || between(0, 4);

		*ARENA_PUSH(facts->arena, array->members, array->member_count) =
			(struct member){ facts->disks[count].drive.name,
					 .state = works ? MEMBER_ACTIVE : MEMBER_SPARE };
		drives[count++] = &model[i];
		if (works)
			working[working_count++] = &model[i];
	}
	build();
	for (size_t i = 0; i < count; i++) {
		const char *name = arena_printf(machine->arena, "disk%zu", i);

		HOLDS(machine_drive(machine, name)->ceiling_bytes_per_s ==
		      max_mb_per_s(&drives[i], 1, false) * MB);
	}
	/* The reference gives each drive whole MB/s. */
	HOLDS(fabs((double)machine->arrays[0]->ceiling_bytes_per_s / MB -
		   max_mb_per_s(working, working_count, is_stripe)) <=
	      (is_stripe ? working_count : 0));
	machine_free(machine);
	machine = NULL;
	set_up();
}

Test(topology, ceilings_are_the_most_that_random_trees_of_links_can_carry)
{
	for_seeds(2000, check_ceilings);
}
