/* The current state as metrics: the tree, the kernel's counters, temperatures and SMART values. */
#include "internal.h"

#include "ssdtop/codec/sample_json.h"
#include "ssdtop/document/outline.h"

#include <math.h>

static double nan_if_zero(uint64_t value)
{
	return value ? (double)value : NAN;
}

const char *exposition_device_labels(struct exposition *page, const char *name,
				     const char *drive_id)
{
	return exposition_label(page, exposition_label(page, "", "device", name), "drive_id",
				drive_id);
}

static void expose_size(struct exposition *page, const char *device, uint64_t size_bytes,
			uint64_t ceiling_bytes_per_s)
{
	exposition_add(page, "size_bytes", "Capacity.", device, nan_if_zero(size_bytes));
	exposition_add(page, "ceiling_bytes_per_second",
		       "Line rate, after coding, of the slowest link on the way to the CPU.",
		       device, nan_if_zero(ceiling_bytes_per_s));
}

static void expose_mounts(struct exposition *page, const char *device, const struct mount *mounts,
			  size_t count)
{
	for (size_t i = 0; i < count; i++)
		exposition_add(
			page, "mount_info", "A mount that the device carries, through any layers.",
			exposition_label(
				page, exposition_label(page, device, "mountpoint", mounts[i].path),
				"fstype", mounts[i].filesystem),
			1);
}

static void expose_link_end(struct exposition *page, const char *labels, int gen, int width,
			    uint64_t fallback_bytes_per_s)
{
	exposition_add(page, "link_max_generation", "Best PCIe generation of one end of the link.",
		       labels, nan_if_zero((uint64_t)gen));
	exposition_add(page, "link_max_width", "Most PCIe lanes of one end of the link.", labels,
		       nan_if_zero((uint64_t)width));
	exposition_add(page, "link_max_bytes_per_second",
		       "Best line rate, after coding, of one end of the link.", labels,
		       nan_if_zero(pcie_bytes_per_s(gen, width) ?: fallback_bytes_per_s));
}

static void expose_link(struct exposition *page, const char *device, const struct drive *drive)
{
	const struct pcie_link *link = &drive->link;
	const struct serial_link *serial = &drive->serial_link;

	exposition_add(page, "link_generation", "PCIe generation at which the drive's link runs.",
		       device, nan_if_zero((uint64_t)link->gen));
	exposition_add(page, "link_width", "PCIe lanes that the drive's link uses.", device,
		       nan_if_zero((uint64_t)link->width));
	exposition_add(page, "link_bytes_per_second",
		       "Line rate, after coding, of the drive's own link.", device,
		       nan_if_zero(drive_link_bytes_per_s(drive)));
	exposition_add(page, "link_asleep",
		       "1 while the PCIe link sleeps; its figures are the last seen.", device,
		       link->gen || link->asleep ? (double)link->asleep : NAN);
	expose_link_end(page, exposition_label(page, device, "end", "drive"), link->drive_gen,
			link->drive_width,
			serial_bytes_per_s(drive->transport, serial->drive_bits_per_s));
	expose_link_end(page, exposition_label(page, device, "end", "port"), link->port_gen,
			link->port_width, 0);
}

static void expose_drive(struct exposition *page, const struct drive *drive)
{
	const char *device = exposition_device_labels(page, drive->name, drive->id), *info = device;
	const struct detail facts[] = {
		{ "model", drive->model },
		{ "firmware", drive->firmware },
		{ "transport", transport_names[drive->transport] },
		{ "attach", attach_names[drive->attach] },
		{ "slot", drive->slot.name },
		{ "slot_source", drive->slot.name ? slot_source_names[drive->slot.source] : NULL },
		{ "controller", drive->controller },
		{ "port", drive->port },
	};

	for (size_t i = 0; i < COUNT_OF(facts); i++)
		info = exposition_label(page, info, facts[i].label, facts[i].text);
	exposition_add(page, "drive_info", "What a drive is, its slot, and whose lanes it uses.",
		       info, 1);
	expose_size(page, device, drive->size_bytes, drive->ceiling_bytes_per_s);
	expose_link(page, device, drive);
	expose_mounts(page, device, drive->mounts, drive->mount_count);
}

static void expose_array(struct exposition *page, const struct array *array)
{
	const char *device = exposition_device_labels(page, array->name, NULL);
	const struct array_sync *sync = &array->sync;

	exposition_add(page, "array_info", "An array and its level.",
		       exposition_label(page, device, "level", array->level), 1);
	expose_size(page, device, array->size_bytes, array->ceiling_bytes_per_s);
	for (enum array_state state = ARRAY_HEALTHY; array->state && state <= ARRAY_INACTIVE;
	     state++)
		exposition_add(page, "array_state", "1 for the state that the array is in.",
			       exposition_label(page, device, "state", array_state_names[state]),
			       state == array->state);
	exposition_add(page, "array_members_wanted", "Members of the array when it is whole.",
		       device, nan_if_zero((uint64_t)array->wanted_count));
	if (array->state != ARRAY_UNKNOWN && array->state != ARRAY_INACTIVE)
		exposition_add(page, "array_members_lost", "Members that the array is short of.",
			       device, array->lost_count);
	if (sync->action)
		exposition_add(
			page, "array_sync_ratio", "Progress of a rebuild, a check or the like.",
			exposition_label(page, device, "action", sync->action),
			sync->total_bytes ? (double)sync->done_bytes / (double)sync->total_bytes
					  : 0);
	for (size_t i = 0; i < array->member_count; i++) {
		const struct member *member = &array->members[i];
		const char *labels = exposition_label(page, device, "member", member->device);

		labels = exposition_label(page, labels, "drive_id",
					  member->drive ? member->drive->id : NULL);
		exposition_add(
			page, "array_member_info", "A member of an array, and its state.",
			exposition_label(page, labels, "state", member_state_names[member->state]),
			1);
	}
	expose_mounts(page, device, array->mounts, array->mount_count);
}

/* Returns whether it concerns a watched device, or the whole machine. */
static bool expose_finding(struct exposition *page, const struct machine *machine,
			   const struct sample *sample, const struct finding *finding)
{
	bool is_shown = false;

	for (size_t i = 0; i < (finding->device_count ?: 1); i++) {
		const char *name = finding->device_count ? finding->devices[i] : NULL;
		const struct drive *drive = machine_drive(machine, name);

		if ((drive || machine_array(machine, name)) && !sample_device(sample, name))
			continue;

		const char *labels = exposition_label(
			page, exposition_device_labels(page, name, drive ? drive->id : NULL),
			"finding", finding->id);

		exposition_add(page, "finding_info",
			       "A finding that holds; see ssdtop-findings(7).",
			       exposition_label(page, labels, "severity",
						severity_names[finding->severity]),
			       1);
		is_shown = true;
	}
	return is_shown;
}

void exposition_add_machine(struct exposition *page, const struct machine *machine,
			    const struct sample *sample)
{
	double finding_counts[SEVERITY_WARNING + 1] = { 0 };

	if (machine->board_vendor || machine->board_name)
		exposition_add(page, "board_info", "The mainboard.",
			       exposition_label(
				       page,
				       exposition_label(page, "", "vendor", machine->board_vendor),
				       "name", machine->board_name),
			       1);
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct drive *drive = machine_drive(machine, sample->devices[i].name);
		const struct array *array = machine_array(machine, sample->devices[i].name);

		if (drive)
			expose_drive(page, drive);
		else if (array)
			expose_array(page, array);
	}
	for (size_t i = 0; i < machine->finding_count; i++)
		finding_counts[machine->findings[i].severity] +=
			expose_finding(page, machine, sample, &machine->findings[i]);
	for (enum severity severity = 0; severity < COUNT_OF(finding_counts); severity++)
		exposition_add(page, "findings", "How many findings hold.",
			       exposition_label(page, "", "severity", severity_names[severity]),
			       finding_counts[severity]);
}

struct metric_row {
	const char *name, *help;
	double number; /* the value; in smart_rows, the factor to base units */
};

static const struct metric_row smart_rows[SMART_VALUE_COUNT] = {
	[SMART_LIFE_USED_PERCENT] = { "smart_life_used_ratio",
				      "The maker's estimate of the life used; may pass 1.", 0.01 },
	[SMART_WRITTEN_BYTES] = { "smart_written_bytes_total", "Written in the drive's life.", 1 },
	[SMART_SPARE_PERCENT] = { "smart_spare_ratio", "Spare blocks that are left.", 0.01 },
	[SMART_MIN_SPARE_PERCENT] = { "smart_spare_threshold_ratio",
				      "With fewer spare blocks, the drive raises an alarm.", 0.01 },
	[SMART_MEDIA_ERRORS] = { "smart_media_errors_total", "Errors that were not corrected.", 1 },
	[SMART_REALLOCATED_SECTORS] = { "smart_reallocated_sectors", "Sectors that were replaced.",
					1 },
	[SMART_PENDING_SECTORS] = { "smart_pending_sectors", "Sectors that could not be read.", 1 },
	[SMART_CRC_ERRORS] = { "smart_crc_errors_total", "Transfers damaged on the cable.", 1 },
	[SMART_UNSAFE_SHUTDOWNS] = { "smart_unsafe_shutdowns_total",
				     "Losses of power without notice.", 1 },
	[SMART_THROTTLED_S] = { "smart_throttled_seconds_total", "Time slowed down by heat.", 1 },
	[SMART_OVERHEATED_S] = { "smart_overheated_seconds_total",
				 "Time at or above the warning temperature.", 1 },
	[SMART_POWER_ON_HOURS] = { "smart_power_on_seconds_total", "Time switched on.", 3600 },
	[SMART_POWER_CYCLES] = { "smart_power_cycles_total", "Times switched on.", 1 },
};

static void expose_rows(struct exposition *page, const char *device, const struct metric_row *rows,
			size_t count)
{
	for (size_t i = 0; i < count; i++)
		exposition_add(page, rows[i].name, rows[i].help, device, rows[i].number);
}

static void expose_traffic(struct exposition *page, const char *device, const struct io_counts *all)
{
	const struct metric_row rows[] = {
		{ "read_bytes_total", "Bytes read.", (double)all->read.bytes },
		{ "written_bytes_total", "Bytes written.", (double)all->write.bytes },
		{ "discarded_bytes_total", "Bytes discarded (TRIM).", (double)all->discard.bytes },
		{ "reads_total", "Reads that have ended.", (double)all->read.requests },
		{ "writes_total", "Writes that have ended.", (double)all->write.requests },
		{ "discards_total", "Discards that have ended.", (double)all->discard.requests },
	};

	expose_rows(page, device, rows, COUNT_OF(rows));
}

/* Of drives only: md times its requests in jiffies or not at all, and counts no flushes. */
static void expose_times(struct exposition *page, const char *device, const struct io_counts *all)
{
	const struct metric_row rows[] = {
		{ "flushes_total", "Flushes that have ended.", (double)all->flush.requests },
		{ "read_time_seconds_total", "Time of all reads, added up.",
		  (double)all->read.time_ms / 1000 },
		{ "write_time_seconds_total", "Time of all writes, added up.",
		  (double)all->write.time_ms / 1000 },
		{ "discard_time_seconds_total", "Time of all discards, added up.",
		  (double)all->discard.time_ms / 1000 },
		{ "flush_time_seconds_total", "Time of all flushes, added up.",
		  (double)all->flush.time_ms / 1000 },
		{ "busy_seconds_total", "Time with any request in flight.",
		  (double)all->busy_ms / 1000 },
		{ "requests_in_flight", "Requests under way.", (double)all->in_flight },
	};

	expose_rows(page, device, rows, COUNT_OF(rows));
}

static void expose_thermal(struct exposition *page, const char *device,
			   const struct thermal_sample *thermal)
{
	const struct metric_row rows[] = {
		{ "temperature_celsius", "The latest reading; an idle drive is not read again.",
		  thermal->celsius },
		{ "temperature_age_seconds", "How old that reading is.",
		  isnan(thermal->celsius) ? NAN : round(thermal->age_s) },
		{ "temperature_warning_celsius", "The drive's own warning limit.",
		  thermal->warning_celsius },
		{ "temperature_critical_celsius", "The drive's own critical limit.",
		  thermal->critical_celsius },
	};

	expose_rows(page, device, rows, COUNT_OF(rows));
}

static void expose_space(struct exposition *page, const char *device,
			 const struct space_sample *space)
{
	const struct metric_row rows[] = {
		{ "space_used_bytes", "Used in its mounted filesystems.",
		  round(space->used_bytes) },
		{ "space_size_bytes", "That and what is available to users.",
		  round(space->total_bytes) },
		{ "space_fullest_ratio", "How full its fullest writable filesystem is.",
		  round(space->fullest_percent * 100) / 1e4 },
	};

	expose_rows(page, device, rows, COUNT_OF(rows));
}

static void expose_smart(struct exposition *page, const char *device,
			 const struct smart_sample *smart)
{
	exposition_add(page, "smart_age_seconds", "How old the SMART figures are.", device,
		       round(smart->age_s));
	for (int i = 0; i < SMART_VALUE_COUNT; i++)
		exposition_add(page, smart_rows[i].name, smart_rows[i].help, device,
			       smart->latest->values[i] * smart_rows[i].number);
	for (enum smart_alarm alarm = 0; alarm < ALARM_COUNT; alarm++)
		exposition_add(page, "smart_alarm", "1 while the drive raises this alarm.",
			       exposition_label(page, device, "alarm", smart_alarm_name(alarm)),
			       smart->latest->alarms[alarm]);
}

void exposition_add_readings(struct exposition *page, const struct machine *machine,
			     const struct sample *sample)
{
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];
		const struct drive *drive = machine_drive(machine, device->name);
		const char *labels =
			exposition_device_labels(page, device->name, drive ? drive->id : NULL);

		if (device->state == COUNTERS_OK)
			expose_traffic(page, labels, &device->since_boot);
		if (device->state == COUNTERS_OK && drive)
			expose_times(page, labels, &device->since_boot);
		expose_thermal(page, labels, &device->thermal);
		expose_space(page, labels, &device->space);
		if (device->smart.latest)
			expose_smart(page, labels, &device->smart);
	}
}
