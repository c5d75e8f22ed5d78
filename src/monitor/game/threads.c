/* Polls the threads of a process. The process's own count of bytes read says whether any thread
 * has read; they are then asked in the order of their last reads, until those bytes are found. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_THREADS 2048
#define MAX_KEPT_THREADS 32 /* whose files stay open */
#define MAX_SPANS 1024      /* between two samples */
#define LATE_POLL_S 0.25
#define LOADING_S 0.5       /* a wait that begins this early in a process's life is its loading */
#define LOADING_GAP_S 0.25  /* and so is one this soon after such a wait */
#define FAST_POLL_S 0.2     /* of a wait, after which its length need not be so exact */
#define STREAMING_SHARE 0.5 /* of the time, in which it reads between every two polls */
#define RARE_WAITS_SHARE 0.125
#define STREAMING_MEAN_S 2.0
#define HEAVY_READ_BYTES (1 << 20)
#define HEAVY_GAME_BYTES 65536
#define SLOW_READS_MS 8
#define MIN_WAKE_STEP_S 0.04
#define MIN_WRITTEN_BYTES 16384 /* less is a log file */

struct thread {
	int tid;
	int io_fd, schedule_fd, wchan_fd;
	bool is_listed, has_baseline;
	struct io_bytes bytes, change; /* in all, and in this poll */
	uint64_t major_faults;
	struct proc_schedule schedule;
	enum thread_state state; /* as read at the last poll */
	bool was_reading;        /* when it last ran */
	bool is_writing;
	/* Moving means, and their values as its latest wait began. */
	struct shares {
		double waiting, reading;
	} shares, at_onset;
	struct span_finder *finder;
};

struct threads {
	struct arena *arena;
	const char *task_dir;
	int pid, io_fd;
	bool has_polled, is_game;
	struct io_bytes bytes;
	int64_t unplaced_bytes; /* read by the process, but not yet found in a thread */
	double loading_until_s;
	struct thread *items; /* the first thread, then the others, latest reader first */
	size_t count, capacity;
	size_t reader_count; /* no thread past these has read */
};

void span_list_add(struct span_list *spans, const struct thread_span *span)
{
	struct thread_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
	bool is_full = spans->count == MAX_SPANS;

	if (last && (is_full || (!span->tid && last->kind == span->kind &&
				 span_until_s(last) > span->started_s - 1e-3))) {
		double from_s = fmin(last->started_s, span->started_s);
		double until_s = fmax(span_until_s(last), span_until_s(span));

		*last = span_of(is_full ? SPAN_UNWATCHED : span->kind, from_s, until_s);
		return;
	}
	RESERVE(spans->items, spans->capacity, spans->count + 1);
	spans->items[spans->count++] = *span;
}

void game_poll_add_gap(struct game_poll *poll, enum span_kind kind, double from_s)
{
	struct thread_span gap = span_of(kind, from_s, poll->until_s);

	span_list_add(poll->spans, &gap);
}

static void describe_wait(struct threads *threads, struct thread *thread,
			  const struct found_span *found, struct thread_span *span)
{
	struct proc_stat stat;

	span->is_streaming = thread->at_onset.reading >= STREAMING_SHARE;
	span->is_loading = found->from_s < threads->loading_until_s;
	if (span->is_loading && span->is_main)
		threads->loading_until_s =
			fmax(threads->loading_until_s, found->until_s + LOADING_GAP_S);
	if (proc_read_stat(threads->task_dir, thread->tid, PROC_FILES_CLOSED, &stat) < 0)
		return;
	text_copy(span->thread, sizeof(span->thread), stat.name);
	if (found->read_bytes > 0 &&
	    (double)(stat.major_faults - thread->major_faults) > found->read_calls)
		span->kind = SPAN_FAULT;
	thread->major_faults = stat.major_faults;
}

static void report(struct threads *threads, struct thread *thread, const struct found_span *found,
		   struct game_poll *poll)
{
	struct thread_span span = span_of(found->kind, found->from_s, found->until_s);

	span.waited_ms = found->waited_s * 1000;
	span.slack_ms = found->slack_s * 1000;
	span.tid = thread->tid;
	span.is_main = threads->is_game && thread->tid == threads->pid;
	if (found->source != NO_SOURCE)
		text_copy(span.device, sizeof(span.device),
			  poll->sources->items[found->source].name);
	if (span_is_drive_wait(found->kind))
		describe_wait(threads, thread, found, &span);
	span_list_add(poll->spans, &span);
}

static void count_faults(const struct threads *threads, struct thread *thread)
{
	struct proc_stat stat;

	if (proc_read_stat(threads->task_dir, thread->tid, PROC_FILES_CLOSED, &stat) == 0)
		thread->major_faults = stat.major_faults;
}

static void add_step(struct threads *threads, struct thread *thread, struct thread_step *step,
		     struct game_poll *poll)
{
	struct found_span found;
	bool was_waiting = thread->finder && thread->finder->is_waiting;

	thread->finder = thread->finder ?: xcalloc(1, sizeof(*thread->finder));
	if (threads->is_game && thread->tid == threads->pid &&
	    span_find_hold(thread->finder, step, poll->is_waiting, &found))
		report(threads, thread, &found, poll);
	if (span_find_wait(thread->finder, step, &found))
		report(threads, thread, &found, poll);
	/* A fault counts once it has been served. */
	if (!was_waiting && thread->finder->is_waiting)
		count_faults(threads, thread);
}

/* Ends its open spans where it was last seen. */
static void end_spans(struct threads *threads, struct thread *thread, struct game_poll *poll)
{
	if (!thread->finder)
		return;

	double last_s = thread->finder->last.until_s;

	add_step(threads, thread,
		 &(struct thread_step){ last_s, last_s + 1e-3, .timeslices = NAN,
					.state = THREAD_UNREAD, .source = NO_SOURCE },
		 poll);
}

static void close_files(struct thread *thread)
{
	sysfile_close(&thread->io_fd);
	sysfile_close(&thread->schedule_fd);
	sysfile_close(&thread->wchan_fd);
}

static void release_thread(struct threads *threads, struct thread *thread, struct game_poll *poll)
{
	end_spans(threads, thread, poll);
	close_files(thread);
	free(thread->finder);
}

static void list_thread(void *context, int tid)
{
	struct threads *threads = context;

	for (size_t i = 0; i < threads->count; i++) {
		if (threads->items[i].tid == tid) {
			threads->items[i].is_listed = true;
			return;
		}
	}
	if (threads->count == MAX_THREADS)
		return;
	RESERVE(threads->items, threads->capacity, threads->count + 1);
	threads->items[threads->count++] = (struct thread){ tid, -1, -1, -1, .is_listed = true };
}

/* New threads go last. */
static void list_threads(struct threads *threads, struct game_poll *poll)
{
	size_t kept = 1;

	for (size_t i = 0; i < threads->count; i++)
		threads->items[i].is_listed = false;
	proc_each_pid(threads->task_dir, list_thread, threads);
	poll->budget -= (double)threads->count / 4;
	for (size_t i = 1; i < threads->count; i++) {
		if (threads->items[i].is_listed)
			threads->items[kept++] = threads->items[i];
		else
			release_thread(threads, &threads->items[i], poll);
	}
	threads->count = kept;
	threads->reader_count = MIN(threads->reader_count, kept);
}

struct threads *threads_open(int pid, double started_s)
{
	struct threads *threads = xcalloc(1, sizeof(*threads));

	threads->arena = arena_new();
	threads->task_dir = proc_task_dir(threads->arena, PROC_ROOT, pid);
	threads->pid = pid;
	threads->io_fd = -1;
	threads->reader_count = 1;
	threads->loading_until_s = started_s + LOADING_S;
	list_thread(threads, pid);
	return threads;
}

void threads_note_exec(struct threads *threads, double now_s)
{
	threads->loading_until_s = now_s + LOADING_S / 2;
}

void threads_close(struct threads *threads, struct game_poll *poll)
{
	if (!threads)
		return;
	for (size_t i = 0; i < threads->count; i++)
		release_thread(threads, &threads->items[i], poll);
	sysfile_close(&threads->io_fd);
	free(threads->items);
	arena_free(threads->arena);
	free(threads);
}

static void read_bytes(struct threads *threads, size_t index, struct game_poll *poll)
{
	struct thread *thread = &threads->items[index];
	struct io_bytes bytes = { 0 };

	poll->budget -= thread->io_fd < 0 ? 2 : 1;
	thread->has_baseline = true;
	if (proc_poll_io(threads->task_dir, thread->tid, &thread->io_fd, &bytes) == 0 &&
	    bytes.read >= thread->bytes.read) {
		thread->change =
			(struct io_bytes){ .read = bytes.read - thread->bytes.read,
					   .written = bytes.written - thread->bytes.written,
					   .read_calls =
						   bytes.read_calls - thread->bytes.read_calls };
		thread->bytes = bytes;
		threads->unplaced_bytes -= (int64_t)thread->change.read;
	}
	if (thread->change.read && index >= threads->reader_count)
		threads->reader_count++;
	if (thread->change.read && index > 1) {
		struct thread reader = *thread;

		memmove(&threads->items[2], &threads->items[1], (index - 1) * sizeof(reader));
		threads->items[1] = reader;
	}
	if (index >= MAX_KEPT_THREADS) {
		close_files(&threads->items[index]);
		close_files(&threads->items[MAX_KEPT_THREADS]);
	}
}

static bool is_waiting(const struct thread *thread)
{
	return thread->finder && thread->finder->is_waiting;
}

/* Sets `change` in the threads that have read, and in the first if it may have written.
 * False if some bytes were not found. */
static bool find_readers(struct threads *threads, bool has_written, struct game_poll *poll)
{
	for (size_t i = 0;
	     i < (threads->unplaced_bytes > 0 ? threads->count : threads->reader_count); i++) {
		if (is_waiting(&threads->items[i]) || (has_written && !i) ||
		    (threads->unplaced_bytes > 0 && (!i || poll->budget > 0)))
			read_bytes(threads, i, poll);
	}
	if (threads->unplaced_bytes <= 0 || poll->budget <= 0)
		return threads->unplaced_bytes <= 0;
	list_threads(threads, poll);
	for (size_t i = 1; i < threads->count; i++) {
		if (!threads->items[i].has_baseline)
			read_bytes(threads, i, poll);
	}

	bool is_found = threads->unplaced_bytes <= 0;

	/* The rest was read by threads or children that have ended. */
	threads->unplaced_bytes = is_found ? threads->unplaced_bytes : 0;
	return is_found;
}

static enum thread_state read_state(const struct threads *threads, struct thread *thread,
				    const struct thread_step *step)
{
	char wchan[64] = "";
	struct proc_stat stat;

	if (step_is_blocked(step) && thread->state != THREAD_UNREAD &&
	    thread->state != THREAD_RUNNING)
		return thread->state;
	proc_poll_wchan(threads->task_dir, thread->tid, &thread->wchan_fd, wchan, sizeof(wchan));

	enum thread_state state = thread_state_of(wchan);
	bool is_nameless = text_equal(wchan, "0");

	if (state != THREAD_UNREAD)
		return state;
	/* Some kernels name no function even for a thread that sleeps. */
	if (!step_is_blocked(step) && !step->read_bytes)
		return is_nameless ? THREAD_RUNNING : THREAD_UNREAD;
	if (proc_read_stat(threads->task_dir, thread->tid, PROC_FILES_CLOSED, &stat) < 0)
		return THREAD_UNREAD;
	if (stat.state == 'D')
		return THREAD_MAYBE_DRIVE;
	return stat.state == 'R' ? THREAD_RUNNING : THREAD_LOCK;
}

static void poll_sources_once(struct game_poll *poll)
{
	if (!poll->has_polled_sources)
		sources_poll(poll->sources);
	poll->has_polled_sources = true;
}

/* After a few reads, it cannot be waiting for drives that are all but idle. */
static bool needs_state(const struct thread *thread, const struct thread_step *step,
			double game_bytes, struct game_poll *poll)
{
	bool is_busy = false;

	if (is_waiting(thread) || step_is_blocked(step) || step->written_bytes > 0 ||
	    game_bytes > HEAVY_GAME_BYTES)
		return true;
	if (!step->read_bytes)
		return false;
	poll_sources_once(poll);
	for (int i = 0; i < poll->sources->count; i++) {
		const struct io_counts *change = &poll->sources->items[i].change;

		is_busy |= change->in_flight || change->read.time_ms >= SLOW_READS_MS;
	}
	return is_busy;
}

static void find_source(struct thread_step *step, double game_bytes, struct game_poll *poll)
{
	poll_sources_once(poll);
	sources_pick(poll->sources, step, game_bytes);
	poll->has_unplaced_reads |=
		step->source == NO_SOURCE && (step->read_bytes > 0 || step->state == THREAD_DRIVE);
}

/* D state alone is no proof: the thread must have read as it fell asleep, from a drive that is
 * still at work. */
static void resolve_state(struct thread *thread, struct thread_step *step, struct game_poll *poll)
{
	bool is_served =
		step->source != NO_SOURCE && (step->counts.in_flight || !step_is_blocked(step));
	bool is_unsure = step->state == THREAD_MAYBE_DRIVE;

	if (!step_is_blocked(step))
		thread->was_reading = step->read_bytes > 0;
	if (is_unsure)
		step->state = is_served && thread->was_reading ? THREAD_DRIVE : THREAD_KERNEL;
	if (is_unsure && step_is_blocked(step) && !is_served)
		thread->was_reading = false;
	if (is_unsure && step->state == THREAD_KERNEL
		    ? is_served && step_is_blocked(step)
		    : step->read_bytes > 0 && step->source == NO_SOURCE)
		game_poll_add_gap(poll, SPAN_UNSEEN_READS, step->from_s);
}

static void ask_for_next_poll(struct thread *thread, bool is_main, struct game_poll *poll)
{
	const struct span_finder *finder = thread->finder;
	double weight = fmin((poll->until_s - poll->from_s) / STREAMING_MEAN_S, 1);

	if (!finder->is_waiting || finder->wait.has_parts)
		thread->at_onset = thread->shares;
	thread->shares.waiting += weight * (finder->is_waiting - thread->shares.waiting);
	thread->shares.reading +=
		weight * ((finder->is_waiting || thread->change.read) - thread->shares.reading);
	if (!finder->is_waiting)
		return;
	poll->is_waiting = true;
	poll->wants_fast_poll |= (is_main || thread->at_onset.waiting < RARE_WAITS_SHARE) &&
				 !finder->wait.has_parts &&
				 finder->wait.until_s - finder->wait.from_s < FAST_POLL_S;
}

static bool has_just_read(const struct thread *thread)
{
	return thread->finder && thread->finder->last.state == THREAD_RUNNING &&
	       thread->finder->last.read_bytes > 0;
}

/* False if the thread has ended. */
static bool measure_step(const struct threads *threads, struct thread *thread,
			 struct game_poll *poll, struct thread_step *step)
{
	struct proc_schedule before = thread->schedule, *now = &thread->schedule;

	poll->budget -= 2;
	if (proc_poll_schedule(threads->task_dir, thread->tid, &thread->schedule_fd, now) < 0)
		return false;
	if (thread->change.read || thread->change.written)
		thread->is_writing = thread->change.written > thread->change.read;
	*step = (struct thread_step){ poll->from_s,
				      poll->until_s,
				      .timeslices = NAN,
				      .read_bytes = (double)thread->change.read,
				      .written_bytes = (double)thread->change.written,
				      .read_calls = (double)thread->change.read_calls,
				      .is_writing = thread->is_writing,
				      .state = THREAD_UNREAD,
				      .source = NO_SOURCE };
	if (thread->finder && thread->finder->last.until_s == step->from_s) {
		step->run_s = (double)(now->run_ns - before.run_ns) / 1e9;
		step->queued_s = (double)(now->queued_ns - before.queued_ns) / 1e9;
		step->timeslices = (double)(now->timeslices - before.timeslices);
	} else if (thread->finder) {
		double decay =
			exp((thread->finder->last.until_s - step->from_s) / STREAMING_MEAN_S);

		thread->shares.waiting *= decay;
		thread->shares.reading *= decay;
	}
	return true;
}

/* Polls may miss a wait that comes in pieces, and io_uring may read in a kernel worker. */
static bool may_hide_wait(const struct thread *thread, const struct thread_step *step,
			  double game_bytes)
{
	if (is_waiting(thread) && thread->finder->wait.hit_count)
		return false;
	return step->read_bytes >= HEAVY_READ_BYTES || step_may_be_saving(step) ||
	       (thread->state == THREAD_MAYBE_DRIVE && game_bytes > 0 && !step->read_bytes &&
		!step_is_blocked(step));
}

static bool poll_thread(struct threads *threads, struct thread *thread, double game_bytes,
			struct game_poll *poll)
{
	bool is_main = threads->is_game && thread->tid == threads->pid;
	struct thread_step step;

	if (!measure_step(threads, thread, poll, &step)) {
		end_spans(threads, thread, poll);
		return false;
	}
	/* After a late poll, only a thread that never ran is known to have waited all the time. */
	if (step.until_s - step.from_s > LATE_POLL_S && !step_is_blocked(&step) &&
	    (step.read_bytes > 0 || is_waiting(thread))) {
		end_spans(threads, thread, poll);
		game_poll_add_gap(poll, SPAN_UNWATCHED, step.from_s);
		step.from_s = step.until_s - 1e-3;
		step.read_bytes = 0;
		step.timeslices = NAN;
	}
	if (needs_state(thread, &step, game_bytes, poll))
		step.state = read_state(threads, thread, &step);
	thread->state = step.state;
	if (step.read_bytes > 0 || step.state == THREAD_DRIVE || step.state == THREAD_MAYBE_DRIVE ||
	    is_waiting(thread) || has_just_read(thread))
		find_source(&step, game_bytes, poll);
	resolve_state(thread, &step, poll);
	poll->has_woken |= is_main && thread->finder && step_is_blocked(&thread->finder->last) &&
			   !step_is_blocked(&step) && step.until_s - step.from_s > MIN_WAKE_STEP_S;
	add_step(threads, thread, &step, poll);
	if (is_main && may_hide_wait(thread, &step, game_bytes))
		game_poll_add_gap(poll, SPAN_UNSEEN_READS, step.from_s);
	ask_for_next_poll(thread, is_main, poll);
	return true;
}

/* What the threads have read so far is not news. */
static void read_baselines(struct threads *threads, struct game_poll *poll)
{
	list_threads(threads, poll);
	for (size_t i = 0; i < threads->count; i++)
		read_bytes(threads, i, poll);
	for (size_t i = 0; i < threads->count; i++)
		threads->items[i].change = (struct io_bytes){ 0 };
	count_faults(threads, &threads->items[0]);
	threads->unplaced_bytes = 0;
}

bool threads_poll(struct threads *threads, bool is_game, struct game_poll *poll)
{
	struct io_bytes before = threads->bytes;
	bool is_readable = true;

	if (is_game != threads->is_game)
		end_spans(threads, &threads->items[0], poll);
	threads->is_game = is_game;
	if (!threads->has_polled)
		read_baselines(threads, poll);
	if (proc_poll_io(PROC_ROOT, threads->pid, &threads->io_fd, &threads->bytes) < 0)
		return false;
	if (!threads->has_polled)
		before = threads->bytes;
	threads->has_polled = true;

	uint64_t new_bytes = threads->bytes.read - before.read;

	threads->unplaced_bytes += (int64_t)new_bytes;
	poll->has_read |= new_bytes > 0;
	poll->has_written |= threads->bytes.written - before.written >= MIN_WRITTEN_BYTES;
	if (!find_readers(threads, threads->bytes.written != before.written, poll) && new_bytes)
		game_poll_add_gap(poll, SPAN_UNSEEN_READS, poll->from_s);

	/* The first thread comes last, so that it knows whether others wait. */
	for (size_t i = threads->reader_count; i-- > 0;) {
		struct thread *thread = &threads->items[i];

		if ((is_game && !i) || thread->change.read || is_waiting(thread))
			is_readable = poll_thread(threads, thread, (double)new_bytes, poll) || i;
		thread->change = (struct io_bytes){ 0 };
		if (i >= MAX_KEPT_THREADS && thread->schedule_fd >= 0)
			close_files(thread);
	}
	return is_readable;
}
