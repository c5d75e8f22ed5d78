#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define REFRESH_S 1.0
#define STUCK_S 3.0

static void run_scan(void *argument)
{
	struct file_scan *scan = argument;

	scan->error = open_files_read(scan->arena, &scan->process, &scan->files);
	if (scan->error)
		scan->files = (struct open_file_list){ 0 };
}

static void free_scan(void *argument)
{
	struct file_scan *scan = argument;

	if (scan)
		arena_free(scan->arena);
}

static bool has_ended(const struct process_files *files)
{
	return files->latest && files->latest->error == -ESRCH;
}

int process_files_timeout_ms(const struct process_files *files)
{
	if (!files->process.pid || has_ended(files) || process_files_is_stuck(files))
		return -1;

	double due_s = files->started_s + (files->task ? STUCK_S : REFRESH_S);

	return (int)ceil(fmax(0, due_s - clock_monotonic_s()) * 1000);
}

bool process_files_is_stuck(const struct process_files *files)
{
	return files->task && clock_monotonic_s() - files->started_s >= STUCK_S;
}

int process_files_poll_fd(struct process_files *files)
{
	if (!files->task && process_files_timeout_ms(files) == 0) {
		struct arena *arena = arena_new();

		files->scanning = arena_alloc(arena, sizeof(*files->scanning));
		*files->scanning = (struct file_scan){ .arena = arena, .process = files->process };
		files->started_s = clock_monotonic_s();
		files->task = task_start(run_scan, files->scanning);
		if (!files->task)
			arena_free(arena);
	}
	return files->task ? task_fd(files->task) : -1;
}

static int compare_fds(const void *a, const void *b)
{
	return COMPARE(((const struct open_file *)a)->fd, ((const struct open_file *)b)->fd);
}

static bool has_moved(const struct open_file *file, const struct open_file_list *before)
{
	const struct open_file *old = before->count ? bsearch(file, before->items, before->count,
							      sizeof(*file), compare_fds)
						    : NULL;

	return !old || !text_equal(old->path, file->path) ||
	       islessgreater(old->position_bytes, file->position_bytes) ||
	       islessgreater(old->size_bytes, file->size_bytes);
}

static int compare_rows(const void *a, const void *b)
{
	const struct listed_file *first = a, *second = b;

	return COMPARE(second->is_moving, first->is_moving)
		       ?: compare_fds(&first->file, &second->file);
}

void process_files_update(struct process_files *files)
{
	if (!files->task || !task_wait(files->task, 0))
		return;

	struct file_scan *scan = files->scanning, *before = files->latest;

	scan->rows = arena_alloc(scan->arena, scan->files.count * sizeof(*scan->rows));
	for (size_t i = 0; i < scan->files.count; i++) {
		const struct open_file *file = &scan->files.items[i];

		scan->rows[i] =
			(struct listed_file){ *file, before && !before->error &&
							     has_moved(file, &before->files) };
	}
	qsort(scan->rows, scan->files.count, sizeof(*scan->rows), compare_rows);
	free_scan(before);
	files->latest = scan;
	task_drop(files->task, NULL);
	files->task = NULL;
}

void process_files_close(struct process_files *files)
{
	task_drop(files->task, free_scan);
	free_scan(files->latest);
	*files = (struct process_files){ 0 };
}
