/* The drives behind a game's open and mapped files, and which of them served a read. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/probe/locate.h"
#include "ssdtop/topology/format.h"

#include <math.h>

#define MAX_FILESYSTEMS 256
#define MAX_OPEN_LOGS 64

static const struct drive_facts *facts_of(const struct sources *sources, const char *name)
{
	for (size_t i = 0; i < sources->drive_count; i++) {
		if (text_equal(sources->drives[i].name, name))
			return &sources->drives[i];
	}
	return NULL;
}

static bool has_same_drives(const struct source *source, struct name_list drives)
{
	for (size_t i = 0; i < drives.count; i++) {
		if (!name_list_has(source->drives, drives.names[i]))
			return false;
	}
	return drives.count == source->drives.count;
}

static int add_source(struct sources *sources, struct name_list drives)
{
	for (int i = 0; i < sources->count; i++) {
		if (has_same_drives(&sources->items[i], drives))
			return i;
	}
	if (!drives.count || sources->count == MAX_SOURCES)
		return NO_SOURCE;

	struct source *source = &sources->items[sources->count];
	struct name_list counter_names = { 0 };
	const char *array = NULL, *joined = "";

	for (size_t i = 0; i < drives.count; i++) {
		const struct drive_facts *facts = facts_of(sources, drives.names[i]);
		struct name_list own =
			facts ? facts->counter_names : (struct name_list){ &drives.names[i], 1 };

		name_list_add(sources->arena, &source->drives, drives.names[i]);
		for (size_t path = 0; path < own.count; path++)
			name_list_add(sources->arena, &counter_names, own.names[path]);
		joined = format_join(sources->arena, joined, "+", drives.names[i]);
		array = facts && (!i || text_equal(array, facts->array)) ? facts->array : NULL;
	}
	source->name = drives.count > 1 && array ? arena_strdup(sources->arena, array) : joined;
	source->counters = counters_open(counter_names.names, counter_names.count);
	return sources->count++;
}

static int source_of(struct sources *sources, dev_t number)
{
	for (size_t i = 0; i < sources->filesystem_count; i++) {
		if (sources->filesystems[i].number == number)
			return sources->filesystems[i].source;
	}
	if (!number || sources->filesystem_count == MAX_FILESYSTEMS)
		return NO_SOURCE;

	struct arena *arena = arena_new();
	int source = add_source(sources, locate_filesystem(arena, number));

	arena_free(arena);
	*ARENA_PUSH(sources->arena, sources->filesystems, sources->filesystem_count) =
		(struct known_filesystem){ number, source };
	return source;
}

struct file_scan {
	struct sources *sources;
	bool has_gpu;
};

static void add_file(void *context, const struct proc_file *file)
{
	struct file_scan *scan = context;
	struct sources *sources = scan->sources;

	if (text_starts_with(file->path, "/dev/")) {
		scan->has_gpu |= text_starts_with(file->path, "/dev/dri/") ||
				 text_starts_with(file->path, "/dev/nvidia");
		return;
	}

	int source = source_of(sources, file->filesystem);

	if (file->is_mapped)
		return;
	if (source != NO_SOURCE)
		sources->items[source].has_open_files = true;
	if (text_ends_with(file->path, ".csv") && sources->open_logs.count < MAX_OPEN_LOGS)
		name_list_add(sources->arena, &sources->open_logs, file->path);
}

bool sources_add_process(struct sources *sources, int pid)
{
	struct file_scan scan = { .sources = sources };

	proc_each_file(PROC_ROOT, pid, add_file, &scan);
	return scan.has_gpu;
}

void sources_release(struct sources *sources)
{
	for (int i = 0; i < sources->count; i++)
		counters_close(sources->items[i].counters);
	arena_free(sources->arena);
}

void sources_poll(struct sources *sources)
{
	for (int i = 0; i < sources->count; i++)
		counters_advance_fast(sources->items[i].counters, &sources->items[i].change);
}

/* Lower is likelier; INFINITY if these drives cannot have served the step. */
static double mismatch(const struct source *source, const struct thread_step *step,
		       double game_bytes)
{
	const struct io_counts *change = &source->change;
	double bytes = (double)change->read.bytes;
	bool has_completed = change->read.requests || change->write.requests;

	/* A drive that completes only reads is not the one that the write waits for. */
	if (step->is_writing && !step->read_bytes)
		return change->write.requests || change->flush.requests
			       ? 1 / (2 + (double)change->write.time_ms)
		       : change->in_flight && !change->read.requests ? 1
								     : INFINITY;
	if (step_is_blocked(step) || (step->state == THREAD_DRIVE && !step->read_bytes))
		return change->in_flight                   ? has_completed
		       : has_completed && step->timeslices ? 2
							   : INFINITY;
	if (!step->read_bytes)
		return change->read.requests ? 1 / ((double)change->read.time_ms + 1) : INFINITY;
	/* A thread's bytes count when it asks, and a drive's when it has delivered. */
	if (bytes < step->read_bytes / 4)
		return change->in_flight ? 1 : INFINITY;
	return fabs(log(bytes / fmax(game_bytes, step->read_bytes))) + !source->has_open_files;
}

void sources_pick(struct sources *sources, struct thread_step *step, double game_bytes)
{
	double least = INFINITY;
	int best = NO_SOURCE;

	for (int i = 0; i < sources->count; i++) {
		double value = mismatch(&sources->items[i], step, game_bytes);

		if (value <= least)
			best = value < least ? i : NO_SOURCE;
		least = fmin(least, value);
		step->ruled_out |= (unsigned)(isinf(value) != 0) << i;
	}
	step->source = best;
	if (best == NO_SOURCE)
		return;
	step->counts = sources->items[best].change;
	sources->items[best].read_bytes += step->read_bytes;
}

static bool ranks_before(const struct source *a, const struct source *b)
{
	return a->read_bytes != b->read_bytes ? a->read_bytes > b->read_bytes
					      : a->has_open_files > b->has_open_files;
}

size_t sources_list_drives(const struct sources *sources, const char *names[MAX_GAME_DRIVES])
{
	struct name_list list = { .names = names };
	bool is_listed[MAX_SOURCES] = { false };

	for (int round = 0; round < sources->count; round++) {
		int next = NO_SOURCE;

		for (int i = 0; i < sources->count; i++) {
			if (!is_listed[i] &&
			    (next == NO_SOURCE ||
			     ranks_before(&sources->items[i], &sources->items[next])))
				next = i;
		}
		is_listed[next] = true;

		struct name_list drives = sources->items[next].drives;

		for (size_t i = 0; i < drives.count && list.count < MAX_GAME_DRIVES; i++) {
			if (!name_list_has(list, drives.names[i]))
				names[list.count++] = drives.names[i];
		}
	}
	return list.count;
}
