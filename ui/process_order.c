#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/topology/format.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define MIN_OWN_BYTES_PER_S 100e3
#define LINGER_S 60
#define NOTABLE_SHARE 0.05

static const char *format_drive(struct arena *arena, const struct process_entry *entry)
{
	double min = NOTABLE_SHARE * process_bytes_per_s(&entry->process);
	const struct process_part *unplaced = &entry->parts[0];
	const char *text = "";

	for (const struct process_part *part = unplaced + 1; part < unplaced + MAX_PROCESS_PARTS;
	     part++) {
		if (part->read_bytes_per_s + part->write_bytes_per_s > min)
			text = format_join(arena, text, ", ", part->device);
	}
	return *text && unplaced->read_bytes_per_s + unplaced->write_bytes_per_s > min
		       ? format_join(arena, text, ", ", "?")
		       : text;
}

/* Of the processes that have had a pid, only the last can own its transfer. */
static const struct transfer *transfer_of(const struct process_table *table,
					  const struct process_entry *entry)
{
	const struct transfer *transfer = process_table_transfer(table, entry->process.pid);

	for (size_t i = 0; transfer && i < table->count; i++) {
		if (table->entries[i].process.pid == transfer->pid &&
		    table->entries[i].active_s > entry->active_s)
			return NULL;
	}
	return transfer;
}

static struct process_row row_of(struct arena *arena, const struct process_table *table,
				 const struct process_entry *entry)
{
	const struct transfer *transfer = transfer_of(table, entry);
	const char *drives = transfer_has_route(transfer)
				     ? text_trim(arena_printf(arena, "%s → %s", transfer->source,
							      transfer->target))
				     : format_drive(arena, entry);

	return (struct process_row){ entry, drives, transfer };
}

static bool matches(const struct process_row *row, const char *filter)
{
	const struct process_sample *process = &row->entry->process;
	char pid[16] = "";

	text_append(pid, sizeof(pid), "%d", process->pid);
	return strcasestr(process->name, filter) || text_starts_with(pid, filter) ||
	       strcasestr(process->user, filter) || strcasestr(row->drives, filter) ||
	       (row->transfer && strcasestr(row->transfer->file, filter));
}

/* The text to sort by drive: a route without a source goes by its target. */
static const char *first_drive(const struct process_row *row)
{
	return transfer_has_route(row->transfer) && !*row->transfer->source ? row->transfer->target
									    : row->drives;
}

static int descending(double a, double b)
{
	return COMPARE(b, a);
}

static int compare_by(enum process_key key, const struct process_row *a,
		      const struct process_row *b)
{
	const struct process_sample *first = &a->entry->process, *second = &b->entry->process;

	switch (key) {
	case BY_READ:
		return descending(first->read_bytes_per_s, second->read_bytes_per_s);
	case BY_WRITE:
		return descending(first->write_bytes_per_s, second->write_bytes_per_s);
	case BY_READ_TOTAL:
		return descending(a->entry->read_bytes, b->entry->read_bytes);
	case BY_WRITE_TOTAL:
		return descending(a->entry->written_bytes, b->entry->written_bytes);
	case BY_NAME:
		return strcasecmp(first->name, second->name);
	case BY_PID:
		return first->pid - second->pid;
	case BY_USER:
		return strcmp(first->user, second->user);
	case BY_DRIVE:
		return descending(!!*a->drives, !!*b->drives)
			       ?: strverscmp(first_drive(a), first_drive(b));
	default:
		return descending(process_bytes_per_s(first), process_bytes_per_s(second))
			       ?: descending(a->entry->active_s, b->entry->active_s);
	}
}

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct process_order *order = context;
	int result = compare_by(order->key, a, b);

	if (result)
		return order->is_reversed ? -result : result;
	return compare_by(BY_ACTIVITY, a, b) ?: compare_by(BY_PID, a, b);
}

static bool has_process(const struct process_table *table, const struct process_sample *process)
{
	for (size_t i = 0; i < table->count; i++) {
		if (process_is_same(&table->entries[i].process, process))
			return true;
	}
	return false;
}

struct process_rows process_rows(struct arena *arena, const struct process_table *table,
				 const struct process_table *idle,
				 const struct process_order *order)
{
	size_t idle_count = idle && *order->filter ? idle->count : 0;
	struct process_rows rows = {
		arena_alloc(arena, (table->count + idle_count) * sizeof(*rows.items)), 0
	};
	pid_t own_pid = getpid();
	bool wants_all =
		*order->filter || order->key == BY_READ_TOTAL || order->key == BY_WRITE_TOTAL;

	for (size_t i = 0; i < table->count; i++) {
		const struct process_entry *entry = &table->entries[i];
		/* ssdtop's own start is no news, but its tests are. */
		bool is_stale = entry->process.pid == own_pid
					? process_bytes_per_s(&entry->process) < MIN_OWN_BYTES_PER_S
					: table->time_s - entry->active_s > LINGER_S;

		if (!wants_all && is_stale)
			continue;
		rows.items[rows.count] = row_of(arena, table, entry);
		rows.count += !*order->filter || matches(&rows.items[rows.count], order->filter);
	}
	for (size_t i = 0; i < idle_count; i++) {
		struct process_row row = { &idle->entries[i], "", NULL };

		if (matches(&row, order->filter) && !has_process(table, &row.entry->process))
			rows.items[rows.count++] = row;
	}
	qsort_r(rows.items, (size_t)rows.count, sizeof(*rows.items), compare_rows, (void *)order);
	return rows;
}

void process_order_choose(struct process_order *order, enum process_key key)
{
	order->is_reversed = key == order->key && !order->is_reversed;
	order->key = key;
}
