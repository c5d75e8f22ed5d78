#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/memory.h"
#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#define TIMEOUT_NS 5000000
#define STUCK_S 1.0
#define MIN_SHOWN_SHARE 0.25

/* Between `request_ready` and `reply_ready` it belongs to its thread. */
struct proc_reader {
	struct task *task;
	struct tracker *tracker;
	sem_t request_ready, reply_ready;
	atomic_bool is_stopping;
	struct tracker_request request;
	struct process_list reply;
	atomic_bool has_replied; /* shows ThreadSanitizer the order that sem_clockwait gives */
};

struct process_watcher {
	const char *proc_dir, *sys_dir;
	struct system_meter *system;
	struct proc_reader *reader; /* NULL if no thread could be started */
	bool is_waiting, others_hidden;
	struct tracker_request next; /* sums the intervals not yet requested */
	int current_pid;
	double current_since_s;
	struct proc_reader *stuck[MAX_STUCK];
	struct process_sample *rows;
	size_t row_count, row_capacity;
	struct transfer transfers[MAX_TRANSFERS];
	size_t transfer_count;
	double rows_span_s; /* the time that their rates are over */
};

static void reader_thread(void *argument)
{
	struct proc_reader *reader = argument;

	while (!atomic_load(&reader->is_stopping)) {
		if (sem_wait(&reader->request_ready) < 0 || atomic_load(&reader->is_stopping))
			continue;
		reader->reply = tracker_scan(reader->tracker, &reader->request);
		atomic_store(&reader->has_replied, true);
		sem_post(&reader->reply_ready);
	}
}

static void release_reader(void *argument)
{
	struct proc_reader *reader = argument;

	tracker_free(reader->tracker);
	sem_destroy(&reader->request_ready);
	sem_destroy(&reader->reply_ready);
	free(reader);
}

static void drop_reader(struct proc_reader *reader)
{
	if (!reader)
		return;
	atomic_store(&reader->is_stopping, true);
	sem_post(&reader->request_ready);
	task_drop(reader->task, release_reader);
}

static void reset_demand(struct process_watcher *watcher)
{
	watcher->next.from_s = watcher->next.until_s;
	watcher->next.system_io = (struct system_io){ 0 };
}

static void send_request(struct process_watcher *watcher)
{
	watcher->reader->request = watcher->next;
	reset_demand(watcher);
	watcher->is_waiting = true;
	watcher->current_pid = 0;
	sem_post(&watcher->reader->request_ready);
}

static void start_reader(struct process_watcher *watcher)
{
	struct proc_reader *reader = xcalloc(1, sizeof(*reader));

	reader->tracker = tracker_new(watcher->proc_dir, watcher->sys_dir);
	sem_init(&reader->request_ready, 0, 0);
	sem_init(&reader->reply_ready, 0, 0);
	reader->task = task_start(reader_thread, reader);
	watcher->reader = reader->task ? reader : NULL;
	if (watcher->reader)
		send_request(watcher);
	else
		release_reader(reader);
}

struct process_watcher *process_watcher_new(const char *proc_dir, const char *sys_dir)
{
	struct process_watcher *watcher = xcalloc(1, sizeof(*watcher));

	watcher->proc_dir = proc_dir;
	watcher->sys_dir = sys_dir;
	watcher->system = system_meter_open(proc_dir);
	start_reader(watcher);
	return watcher;
}

void process_watcher_free(struct process_watcher *watcher)
{
	if (!watcher)
		return;
	drop_reader(watcher->reader);
	for (int i = 0; i < MAX_STUCK; i++)
		drop_reader(watcher->stuck[i]);
	system_meter_close(watcher->system);
	free(watcher->rows);
	free(watcher);
}

/* One process that hangs must not hide all the others: a new reader goes on without it. */
static void replace_if_stuck(struct process_watcher *watcher, double now_s)
{
	int pid = tracker_current_pid(watcher->reader->tracker);

	if (pid != watcher->current_pid) {
		watcher->current_pid = pid;
		watcher->current_since_s = now_s;
	}
	for (int i = 0; pid && now_s - watcher->current_since_s >= STUCK_S && i < MAX_STUCK; i++) {
		if (!watcher->stuck[i]) {
			watcher->stuck[i] = watcher->reader;
			watcher->next.stuck_pids[i] = pid;
			start_reader(watcher);
			return;
		}
	}
}

static void drop_unstuck(struct process_watcher *watcher)
{
	for (int i = 0; i < MAX_STUCK; i++) {
		if (watcher->stuck[i] && tracker_current_pid(watcher->stuck[i]->tracker) !=
						 watcher->next.stuck_pids[i]) {
			drop_reader(watcher->stuck[i]);
			watcher->stuck[i] = NULL;
			watcher->next.stuck_pids[i] = 0;
		}
	}
}

static struct process_sample *row_like(struct process_watcher *watcher,
				       const struct process_sample *like, size_t older_count)
{
	for (struct process_sample *row = watcher->rows; older_count--; row++) {
		if (row->pid == like->pid && row->start_ticks == like->start_ticks &&
		    text_equal(row->device, like->device))
			return row;
	}

	struct process_sample *row = &watcher->rows[watcher->row_count++];

	*row = *like;
	row->read_bytes_per_s = row->write_bytes_per_s = 0;
	row->earlier_read_bytes = row->earlier_write_bytes = 0;
	return row;
}

static void take_transfers(struct process_watcher *watcher)
{
	struct transfer_list polled = tracker_transfers(watcher->reader->tracker);

	for (size_t i = 0; i < polled.count && watcher->transfer_count < MAX_TRANSFERS; i++)
		watcher->transfers[watcher->transfer_count++] = polled.items[i];
}

/* Where no position moved, a source rests on which files are open. Mapped ones may be elsewhere, so
 * the drive must show the reads. */
static void check_sources(struct process_watcher *watcher, const struct sample *sample)
{
	for (struct transfer *transfer = watcher->transfers;
	     transfer < watcher->transfers + watcher->transfer_count; transfer++) {
		const struct device_sample *source = sample_device(sample, transfer->source);
		double read_bytes_per_s = 0;

		for (size_t i = 0; i < watcher->row_count; i++) {
			if (watcher->rows[i].pid == transfer->pid)
				read_bytes_per_s += watcher->rows[i].read_bytes_per_s;
		}
		if (source && isnan(transfer->done_percent) &&
		    source->values[METRIC_READ_BYTES_PER_S] < MIN_SHOWN_SHARE * read_bytes_per_s)
			transfer->source[0] = transfer->file[0] = '\0';
	}
}

/* Until `finish_rows`, the rates hold bytes. */
static void take_reply(struct process_watcher *watcher)
{
	const struct proc_reader *reader = watcher->reader;
	double span_s = reader->request.until_s - reader->request.from_s;
	size_t older_count = watcher->row_count;

	RESERVE(watcher->rows, watcher->row_capacity, older_count + reader->reply.count);
	for (size_t i = 0; i < reader->reply.count; i++) {
		const struct process_sample *found = &reader->reply.items[i];
		struct process_sample *row = row_like(watcher, found, older_count);

		row->read_bytes_per_s += found->read_bytes_per_s * span_s;
		row->write_bytes_per_s += found->write_bytes_per_s * span_s;
		row->earlier_read_bytes += found->earlier_read_bytes;
		row->earlier_write_bytes += found->earlier_write_bytes;
	}
	take_transfers(watcher);
	watcher->rows_span_s += span_s;
	watcher->others_hidden = reader->reply.others_hidden;
	watcher->is_waiting = false;
}

/* A late reply's bytes are spread over all the time that they took. */
static void finish_rows(struct process_watcher *watcher, double interval_s)
{
	double span_s = fmax(watcher->rows_span_s, interval_s), before_s = span_s - interval_s;

	for (size_t i = 0; i < watcher->row_count; i++) {
		struct process_sample *row = &watcher->rows[i];

		row->read_bytes_per_s /= span_s;
		row->write_bytes_per_s /= span_s;
		row->earlier_read_bytes += row->read_bytes_per_s * before_s;
		row->earlier_write_bytes += row->write_bytes_per_s * before_s;
	}
	if (watcher->row_count)
		qsort(watcher->rows, watcher->row_count, sizeof(*watcher->rows),
		      process_compare_busiest);
}

static bool wait_for_reply(struct proc_reader *reader)
{
	uint64_t due_ns = clock_monotonic_ns() + TIMEOUT_NS;
	struct timespec due = timespec_of(due_ns);

	return sem_clockwait(&reader->reply_ready, CLOCK_MONOTONIC, &due) == 0 &&
	       atomic_load(&reader->has_replied);
}

static void gather_rows(struct process_watcher *watcher)
{
	const struct system_io *system_io = &watcher->next.system_io;

	if (watcher->is_waiting && sem_trywait(&watcher->reader->reply_ready) == 0)
		take_reply(watcher);
	if (watcher->is_waiting) {
		replace_if_stuck(watcher, watcher->next.until_s);
	} else if (system_io->bytes[IO_READS] + system_io->bytes[IO_WRITES] > 0) {
		send_request(watcher);
		if (wait_for_reply(watcher->reader))
			take_reply(watcher);
	} else {
		reset_demand(watcher);
	}
}

void process_watcher_fill(struct process_watcher *watcher, struct sample *sample)
{
	struct system_io system_io;

	if (!(sample->interval_s > 0))
		return;
	sample->system = system_meter_take(watcher->system, sample->interval_s, &system_io);
	watcher->next.until_s = sample->time_s;
	watcher->next.system_io.bytes[IO_READS] += system_io.bytes[IO_READS];
	watcher->next.system_io.bytes[IO_WRITES] += system_io.bytes[IO_WRITES];
	watcher->next.system_io.dirtied_bytes += system_io.dirtied_bytes;
	watcher->row_count = watcher->transfer_count = 0;
	watcher->rows_span_s = 0;
	drop_unstuck(watcher);
	if (watcher->reader)
		gather_rows(watcher);
	finish_rows(watcher, sample->interval_s);
	check_sources(watcher, sample);
	sample->transfers = (struct transfer_list){ watcher->transfers, watcher->transfer_count };
	sample->processes =
		(struct process_list){ watcher->rows, watcher->row_count, watcher->others_hidden };
}
