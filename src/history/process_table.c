#include "ssdtop/history/process_table.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STEP_S 0.95
#define TRANSFER_LINGER_S 1.4
#define MAX_ENTRIES 128

bool process_is_same(const struct process_sample *a, const struct process_sample *b)
{
	if (a->pid != b->pid)
		return false;
	return a->start_ticks && b->start_ticks ? a->start_ticks == b->start_ticks
						: text_equal(a->name, b->name);
}

/* The lowest score is evicted: large totals outlast small ones that are newer. */
static double eviction_score(const struct process_table *table, const struct process_entry *entry)
{
	return (entry->read_bytes + entry->written_bytes) /
	       (table->time_s - entry->active_s + 1e-6);
}

static struct process_entry *entry_for(struct process_table *table,
				       const struct process_sample *process)
{
	size_t index = 0;

	for (size_t i = 0; i < table->count; i++) {
		if (process_is_same(&table->entries[i].process, process))
			return &table->entries[i];
		if (eviction_score(table, &table->entries[i]) <
		    eviction_score(table, &table->entries[index]))
			index = i;
	}
	if (table->count < MAX_ENTRIES) {
		index = table->count++;
		table->entries =
			xreallocarray(table->entries, table->count, sizeof(*table->entries));
	}
	table->entries[index] = (struct process_entry){ .process.pid = process->pid };
	return &table->entries[index];
}

static struct process_part *part_for(struct process_entry *entry, const char *device)
{
	struct process_part *spare = NULL;

	for (struct process_part *part = entry->parts; part < entry->parts + MAX_PROCESS_PARTS;
	     part++) {
		if (text_equal(part->device, device))
			return part;
		if (part != entry->parts && !spare &&
		    part->read_bytes_per_s + part->write_bytes_per_s + part->new_read_bytes +
				    part->new_write_bytes ==
			    0)
			spare = part;
	}
	if (!spare)
		return entry->parts;
	text_copy(spare->device, sizeof(spare->device), device);
	return spare;
}

static void add_process(struct process_table *table, const struct process_sample *process,
			double interval_s)
{
	struct process_entry *entry = entry_for(table, process);
	struct process_part *part = part_for(entry, process->device);
	double read_bytes = process->read_bytes_per_s * interval_s;
	double written_bytes = process->write_bytes_per_s * interval_s;

	memcpy(entry->process.name, process->name, sizeof(process->name));
	if (*process->user)
		memcpy(entry->process.user, process->user, sizeof(process->user));
	entry->process.start_ticks = process->start_ticks ?: entry->process.start_ticks;
	entry->read_bytes += read_bytes + process->earlier_read_bytes;
	entry->written_bytes += written_bytes + process->earlier_write_bytes;
	entry->active_s = table->time_s;
	part->new_read_bytes += (float)read_bytes;
	part->new_write_bytes += (float)written_bytes;
}

static void set_rates(struct process_entry *entry, double span_s)
{
	struct process_sample *process = &entry->process;

	process->read_bytes_per_s = process->write_bytes_per_s = 0;
	for (struct process_part *part = entry->parts; part < entry->parts + MAX_PROCESS_PARTS;
	     part++) {
		part->read_bytes_per_s = (float)(part->new_read_bytes / span_s);
		part->write_bytes_per_s = (float)(part->new_write_bytes / span_s);
		process->read_bytes_per_s += part->read_bytes_per_s;
		process->write_bytes_per_s += part->write_bytes_per_s;
	}
}

static void end_step(struct process_entry *entry, double step_s)
{
	const struct process_sample *process = &entry->process;

	set_rates(entry, step_s);
	for (int i = 0; i < MAX_PROCESS_PARTS; i++)
		entry->parts[i].new_read_bytes = entry->parts[i].new_write_bytes = 0;
	memmove(entry->points, entry->points + 1, sizeof(entry->points) - sizeof(*entry->points));
	entry->points[PROCESS_POINTS - 1] =
		(float)process_bytes_per_s(process) *
		(2 * process->write_bytes_per_s > process->read_bytes_per_s ? -1.0F : 1.0F);
}

const struct process_entry *process_table_entry(const struct process_table *table, int pid)
{
	const struct process_entry *found = NULL;

	for (const struct process_entry *entry = table->entries;
	     entry && entry < table->entries + table->count; entry++) {
		if (entry->process.pid == pid && (!found || entry->active_s > found->active_s))
			found = entry;
	}
	return found;
}

static double active_s(const struct process_table *table, const struct transfer *transfer)
{
	const struct process_entry *entry =
		transfer->pid ? process_table_entry(table, transfer->pid) : NULL;

	return entry ? entry->active_s : -INFINITY;
}

/* Each stays until its process has been idle for a while, or a busier one needs its place. */
static void update_transfers(struct process_table *table, struct transfer_list polled)
{
	for (size_t i = 0; i < polled.count; i++) {
		struct transfer *place =
			(struct transfer *)process_table_transfer(table, polled.items[i].pid);

		for (size_t j = 0, is_new = !place; is_new && j < MAX_TRANSFERS; j++) {
			if (!place ||
			    active_s(table, &table->transfers[j]) < active_s(table, place))
				place = &table->transfers[j];
		}
		*place = polled.items[i];
	}
	for (size_t i = 0; i < MAX_TRANSFERS; i++) {
		if (table->time_s - active_s(table, &table->transfers[i]) > TRANSFER_LINGER_S)
			table->transfers[i].pid = 0;
	}
}

void process_table_add(struct process_table *table, const struct sample *sample)
{
	table->time_s = sample->time_s;
	table->unix_time_s = sample->unix_time_s;
	table->step_s += sample->interval_s;
	table->others_hidden = sample->processes.others_hidden;
	for (size_t i = 0; i < sample->processes.count; i++)
		add_process(table, &sample->processes.items[i], sample->interval_s);
	update_transfers(table, sample->transfers);
	for (size_t i = 0; i < table->count; i++) {
		struct process_entry *entry = &table->entries[i];

		/* A process that has just become active gets a rate before the step ends. */
		if (table->step_s >= STEP_S)
			end_step(entry, table->step_s);
		else if (entry->active_s == table->time_s && sample->interval_s > 0 &&
			 process_bytes_per_s(&entry->process) == 0)
			set_rates(entry, sample->interval_s);
	}
	if (table->step_s >= STEP_S)
		table->step_s = 0;
}

const struct transfer *process_table_transfer(const struct process_table *table, int pid)
{
	for (size_t i = 0; pid && i < MAX_TRANSFERS; i++) {
		if (table->transfers[i].pid == pid)
			return &table->transfers[i];
	}
	return NULL;
}

struct process_table process_table_copy(const struct process_table *table)
{
	struct process_table copy = *table;

	copy.entries = xcalloc(table->count + 1, sizeof(*copy.entries));
	if (table->count)
		memcpy(copy.entries, table->entries, table->count * sizeof(*copy.entries));
	return copy;
}

void process_table_release(struct process_table *table)
{
	free(table->entries);
	*table = (struct process_table){ 0 };
}
