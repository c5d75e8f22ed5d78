#include "internal.h"

#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"
#include "ssdtop/sys/procfs.h"

#include <stdlib.h>

struct scan {
	struct process_table *table;
	size_t capacity;
};

static void add_process(void *context, int pid)
{
	struct scan *scan = context;
	struct process_table *table = scan->table;
	struct proc_stat stat;
	struct io_bytes bytes;

	if (proc_read_stat(PROC_ROOT, pid, PROC_FILES_CLOSED, &stat) < 0 || stat.is_kernel_thread ||
	    stat.state == 'Z' || proc_read_io(PROC_ROOT, pid, PROC_FILES_CLOSED, &bytes) < 0)
		return;
	RESERVE(table->entries, scan->capacity, table->count + 1);

	struct process_entry *entry = &table->entries[table->count++];

	/* They sort after all that have been active, the youngest first. */
	*entry = (struct process_entry){ .process = { .pid = pid, .start_ticks = stat.start_ticks },
					 .active_s = -1 / ((double)stat.start_ticks + 1) };
	text_copy(entry->process.name, sizeof(entry->process.name), stat.name);
}

static void scan_processes(void *table)
{
	proc_each_pid(PROC_ROOT, add_process, &(struct scan){ table, 0 });
}

static void free_table(void *table)
{
	process_table_release(table);
	free(table);
}

int idle_processes_poll_fd(struct idle_processes *idle)
{
	if (idle->is_wanted && !idle->task) {
		idle->is_wanted = false;
		idle->scanned = xcalloc(1, sizeof(*idle->scanned));
		idle->task = task_start(scan_processes, idle->scanned);
		if (!idle->task)
			free_table(idle->scanned);
	}
	return idle->task ? task_fd(idle->task) : -1;
}

void idle_processes_update(struct idle_processes *idle)
{
	if (!idle->task || !task_wait(idle->task, 0))
		return;
	process_table_release(&idle->table);
	idle->table = *idle->scanned;
	task_drop(idle->task, free);
	idle->task = NULL;
}

void idle_processes_release(struct idle_processes *idle)
{
	task_drop(idle->task, free_table);
	process_table_release(&idle->table);
}
