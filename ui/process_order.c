#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/topology/format.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool matches(const struct process_row *row, const char *filter)
{
	const struct process_sample *process = &row->entry->process;
	char pid[16] = "";

	text_append(pid, sizeof(pid), "%d", process->pid);
	return strcasestr(process->name, filter) || text_starts_with(pid, filter) ||
	       strcasestr(process->user, filter) || strcasestr(row->drives, filter);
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
		return descending(!!*a->drives, !!*b->drives) ?: strverscmp(a->drives, b->drives);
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
	bool wants_all =
		*order->filter || order->key == BY_READ_TOTAL || order->key == BY_WRITE_TOTAL;

	for (size_t i = 0; i < table->count; i++) {
		const struct process_entry *entry = &table->entries[i];

		if (!wants_all && table->time_s - entry->active_s > LINGER_S)
			continue;
		rows.items[rows.count] = (struct process_row){ entry, format_drive(arena, entry) };
		rows.count += !*order->filter || matches(&rows.items[rows.count], order->filter);
	}
	for (size_t i = 0; i < idle_count; i++) {
		struct process_row row = { &idle->entries[i], "" };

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
