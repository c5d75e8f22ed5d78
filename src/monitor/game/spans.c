/* Turns the polls of a thread into waits for a drive, and other holds of the main thread. A wait
 * lasts while every poll finds the thread asleep for a drive, or running between reads. Its start
 * and end, which lie between polls, are estimated from the counters. No I/O. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <string.h>

#define PAGE_BYTES 4096.0
#define MIN_WAIT_S 0.02
#define MIN_WAITED_SHARE 0.25
#define MIN_HOLD_S 0.03
#define MAX_PART_S 1.0 /* so that a long span shows before it ends */
#define BUSY_SHARE 0.85

/* clang-format off */
/* The names differ between kernels, and may have a suffix such as ".constprop.0". */
static const char *const drive_functions[] = {
	"folio_wait_*", "*wait_on_page_*", "__folio_lock*", "__lock_page*", "*_dio_*", "dio_*",
	"*_direct_IO*", "*io_schedule*", "*bio_wait*", "bio_await*", "*wait_on_buffer*",
	"__lock_buffer*", "rq_qos_wait*", "blk_mq_get_tag*", "balance_dirty_pages*", "jbd2_*",
	"wait_transaction_*", "do_get_write_access*", "xlog_*", "xfs_buf_iowait*", "btrfs_*",
	"*read_extent_buffer*", "wait_for_commit*", "wait_log_commit*", "wait_current_trans*", NULL,
};

/* Of io_uring, AIO, ZFS and FUSE, which wait for much else too. */
static const char *const shared_functions[] = {
	"io_cqring_wait*", "*io_getevents*", "read_events*", "cv_*wait*", "request_wait_answer*", NULL,
};

/* Of graphics drivers and kernel locks, which show D state too. */
static const char *const other_functions[] = {
	"*fence*", "drm_*", "amdgpu*", "i915*", "xe_*", "ttm_*", "nv*", "_nv*", "os_*", "*mutex*",
	"*rwsem*", "*mmap*", "kernel_clone*", "*fork*", NULL,
};
/* clang-format on */

enum thread_state thread_state_of(const char *wchan)
{
	if (strstr(wchan, "futex"))
		return THREAD_LOCK;
	if (strstr(wchan, "nanosleep"))
		return THREAD_TIMER;
	if (text_equal(wchan, "0"))
		return THREAD_UNREAD;
	if (text_matches_any(wchan, drive_functions))
		return THREAD_DRIVE;
	if (text_matches_any(wchan, shared_functions))
		return THREAD_MAYBE_DRIVE;
	return text_matches_any(wchan, other_functions) ? THREAD_KERNEL : THREAD_UNREAD;
}

static double length_s(const struct thread_step *step)
{
	return step->until_s - step->from_s;
}

/* The wait for a CPU after each read is part of reading, unless it is most of the time. */
static double asleep_s(const struct thread_step *step)
{
	double sleep_s = fmax(length_s(step) - step->run_s - step->queued_s, 0);

	return sleep_s + fmin(step->queued_s, sleep_s);
}

/* The thread's share of the drive's read time, if it slept about once for each of its requests.
 * This is the least that it waited: others' larger requests make it too low. */
static double burst_wait_s(const struct thread_step *step)
{
	const struct request_counts *read = &step->counts.read;
	double share = read->bytes ? fmin(step->read_bytes / (double)read->bytes, 1) : 0;
	double requests = share * (double)read->requests;

	if (requests < MIN_BURST_REQUESTS || step->timeslices < requests / 2)
		return 0;
	return fmin(share * (double)read->time_ms / 1000, asleep_s(step));
}

/* The time of a few slow reads that were all the thread's own, if it woke that much less often. A
 * thread that went on while they were in flight, as after readahead, did not wait for them. */
static double slow_reads_s(const struct span_finder *finder, const struct thread_step *step)
{
	const struct request_counts *read = &step->counts.read;
	double slow_s = fmin((double)read->time_ms / 1000, asleep_s(step));
	/* The last poll may have come just as it asked. */
	double earlier_bytes = finder->last.state == THREAD_RUNNING ? finder->last.read_bytes : 0;
	double expected = finder->timeslices_per_s * (length_s(step) - slow_s);

	if (read->requests >= MIN_BURST_REQUESTS ||
	    step->read_bytes + earlier_bytes < 0.75 * (double)read->bytes ||
	    step->timeslices >
		    expected + 1.25 * (double)read->requests + (step->read_calls ? 2 : 1))
		return 0;
	return slow_s >= MIN_WAIT_S / 2 ? slow_s : 0;
}

/* In a step that lies wholly within a wait. Its other sleeps, as on locks, must not count. */
static double inner_wait_s(const struct thread_step *step)
{
	const struct request_counts *read = &step->counts.read;
	double reads = fmin(fmin(step->timeslices, step->read_bytes / PAGE_BYTES + 1),
			    (double)read->requests);

	if (step->read_bytes ? step->state == THREAD_DRIVE && step->timeslices <= 2
			     : step->state == THREAD_DRIVE || step->written_bytes)
		return asleep_s(step);
	if (!read->requests)
		return 0;

	/* The drive's time is in whole milliseconds, and leaves out the wake-up. */
	double latency_s = ((double)read->time_ms + 1) / 1000 / (double)read->requests;

	return fmin(asleep_s(step), 2 * reads * latency_s);
}

static bool is_part_of_wait(const struct span_finder *finder, const struct thread_step *step)
{
	if (step->state != THREAD_RUNNING)
		return step->state == THREAD_DRIVE;
	if (!finder->is_waiting)
		return step->proven_s > 0 || step_may_be_saving(step);
	return step->read_bytes > 0 || step->written_bytes > 0 ||
	       step->run_s < length_s(step) / 8; /* or preempted */
}

/* Where the thread's request was the only one in flight, the drive reports its exact time. */
static bool ends_lone_request(const struct span_finder *finder, const struct thread_step *step)
{
	const struct thread_step *last = &finder->last;

	return last->state == THREAD_DRIVE && last->counts.in_flight == 1 &&
	       last->source == step->source && !finder->wait.has_parts && !finder->wait.working_s &&
	       step->counts.read.requests < MIN_BURST_REQUESTS;
}

static void add_evidence(struct span_finder *finder, const struct thread_step *step)
{
	if (ends_lone_request(finder, step))
		finder->wait.request_s = (double)step->counts.read.time_ms / 1000;
	finder->wait.hit_count += step->state == THREAD_DRIVE;
	finder->wait.proven_s += step->proven_s;
	finder->wait.read_calls += step->read_calls;
	finder->wait.is_writing |= step->is_writing;
	/* A step at either end may be long, with little of the wait in it. */
	double weight_s = fmin(length_s(step), MIN_WAIT_S / 2);

	if (step->source != NO_SOURCE)
		finder->wait.source_s[step->source] += weight_s;
	for (int i = 0; i < MAX_SOURCES; i++)
		finder->wait.ruled_out_s[i] += step->ruled_out >> i & 1 ? weight_s : 0;
}

static void begin_wait(struct span_finder *finder, const struct thread_step *onset)
{
	finder->is_waiting = true;
	finder->wait = (struct open_wait){ .onset = *onset,
					   .from_s = onset->until_s,
					   .until_s = onset->until_s };
	add_evidence(finder, onset);
}

static void extend_wait(struct span_finder *finder, const struct thread_step *step)
{
	struct open_wait *wait = &finder->wait;
	bool is_blocked = step_is_blocked(step) && step->state == THREAD_DRIVE;

	add_evidence(finder, step);
	if (wait->from_s == wait->until_s)
		wait->starts_blocked = is_blocked;
	wait->ends_blocked = is_blocked;
	wait->until_s = step->until_s;
	wait->waited_s += inner_wait_s(step);
	wait->timeslices += step->timeslices;
	wait->read_bytes += step->read_bytes;
	wait->written_bytes += step->written_bytes;
	if (!is_blocked)
		wait->working_s += length_s(step);
}

/* How much of a step at either end belongs to the wait. */
static double edge_s(const struct open_wait *wait, const struct thread_step *step, bool is_blocked)
{
	double burst_s = step->proven_s;

	if (is_blocked)
		return burst_s +
		       fmin(length_s(step) - burst_s, burst_s ? MIN_WAIT_S : INFINITY) / 2;
	if ((burst_s > 0 && wait->timeslices < MIN_BURST_REQUESTS) || !wait->working_s ||
	    wait->waited_s < MIN_WAITED_SHARE * wait->working_s)
		return burst_s;

	/* At the pace of the steps within the wait. */
	double bytes = wait->is_writing ? step->written_bytes : step->read_bytes;
	double inner_bytes = wait->is_writing ? wait->written_bytes : wait->read_bytes;

	if (!inner_bytes)
		return wait->is_writing ? length_s(step) / 2 : burst_s;
	return fmin(fmax(bytes * wait->working_s / inner_bytes, burst_s), length_s(step));
}

/* Of those that were ruled out the least, the one that was most often the likeliest. */
static int most_likely_source(const struct open_wait *wait)
{
	double least_out_s = INFINITY, total_s = 0;
	int best = NO_SOURCE;

	for (int i = 0; i < MAX_SOURCES; i++)
		least_out_s =
			wait->source_s[i] ? fmin(least_out_s, wait->ruled_out_s[i]) : least_out_s;
	for (int i = 0; i < MAX_SOURCES; i++) {
		if (!wait->source_s[i] || wait->ruled_out_s[i] > least_out_s + MIN_WAIT_S / 2)
			continue;
		total_s += wait->source_s[i];
		best = best == NO_SOURCE || wait->source_s[i] > wait->source_s[best] ? i : best;
	}
	return best != NO_SOURCE && wait->source_s[best] > 0.6 * total_s ? best : NO_SOURCE;
}

/* `end` is the step in which the wait ended, or NULL if it goes on. */
static bool report_wait(const struct span_finder *finder, const struct thread_step *end,
			struct found_span *span)
{
	const struct open_wait *wait = &finder->wait;
	double inner_s = wait->until_s - wait->from_s;
	double before_s = wait->has_parts ? 0 : edge_s(wait, &wait->onset, wait->starts_blocked);
	double after_s = end ? edge_s(wait, end, wait->ends_blocked) : 0;
	double request_s = end && !wait->read_bytes ? wait->request_s : 0;

	if (end && request_s >= fmax(inner_s, MIN_WAIT_S) && !wait->onset.proven_s) {
		after_s = fmin(length_s(end), request_s - inner_s) / 2;
		before_s = fmin(request_s - inner_s - after_s, length_s(&wait->onset));
	}

	double share = inner_s > 0 ? wait->waited_s / inner_s : 1;

	*span = (struct found_span){
		.kind = SPAN_READ,
		.from_s = wait->from_s - before_s,
		.until_s = wait->until_s + after_s,
		.waited_s = fmax((before_s + inner_s + after_s) * share, wait->proven_s),
		.read_bytes = wait->onset.read_bytes + wait->read_bytes,
		.read_calls = wait->read_calls,
		.source = most_likely_source(wait),
	};
	if (wait->is_writing && wait->onset.written_bytes + wait->written_bytes >= span->read_bytes)
		span->kind = SPAN_WRITE;

	double span_s = span->until_s - span->from_s;

	span->waited_s = fmin(span->waited_s, span_s);
	return (span_s >= MIN_WAIT_S || wait->has_parts) &&
	       (wait->hit_count || wait->proven_s >= MIN_WAIT_S / 2) &&
	       span->waited_s >= MIN_WAITED_SHARE * span_s;
}

static bool report_part(struct span_finder *finder, struct found_span *span)
{
	bool is_found = report_wait(finder, NULL, span);
	struct open_wait *wait = &finder->wait;

	*wait = (struct open_wait){ .onset.read_bytes =
					    span->kind == SPAN_WRITE ? 0 : span->read_bytes,
				    .has_parts = true,
				    .is_writing = wait->is_writing,
				    .from_s = wait->until_s,
				    .until_s = wait->until_s,
				    .ends_blocked = wait->ends_blocked,
				    .hit_count = wait->hit_count };
	if (span->source != NO_SOURCE)
		wait->source_s[span->source] = MIN_WAIT_S;
	return is_found;
}

/* A wait that began and ended between two polls. */
static bool report_burst(const struct thread_step *step, struct found_span *span)
{
	double waited_s = step->proven_s;
	double slack_s = (length_s(step) - waited_s) / 2;

	*span = (struct found_span){
		SPAN_READ,    step->from_s + slack_s, step->until_s - slack_s, waited_s,
		step->source, step->read_bytes,       step->read_calls,        slack_s
	};
	return waited_s >= MIN_WAIT_S;
}

static bool find_wait(struct span_finder *finder, const struct thread_step *step,
		      struct found_span *span)
{
	if (!is_part_of_wait(finder, step)) {
		if (!finder->is_waiting)
			return report_burst(step, span);
		finder->is_waiting = false;
		add_evidence(finder, step);
		return report_wait(finder, step, span);
	}
	if (finder->is_waiting) {
		extend_wait(finder, step);
	} else if (step_is_blocked(step) && finder->last.until_s == step->from_s) {
		/* It was asleep at the last poll already, where its state was not read. */
		begin_wait(finder, &finder->last);
		extend_wait(finder, step);
	} else {
		begin_wait(finder, step);
	}
	return finder->wait.until_s - finder->wait.from_s >= MAX_PART_S &&
	       report_part(finder, span);
}

bool span_find_wait(struct span_finder *finder, struct thread_step *step, struct found_span *span)
{
	step->proven_s =
		fmax(burst_wait_s(step), finder->is_waiting ? 0 : slow_reads_s(finder, step));

	bool is_found = find_wait(finder, step, span);

	if (!is_found && !finder->is_waiting && !isnan(step->timeslices))
		finder->timeslices_per_s +=
			(finder->timeslices_per_s ? fmin(length_s(step), 1) : 1) *
			(step->timeslices / length_s(step) - finder->timeslices_per_s);
	finder->last = *step;
	return is_found;
}

/* SPAN_KIND_COUNT if the thread did more than one thing in the step. */
static enum span_kind hold_kind(const struct thread_step *step)
{
	static const enum span_kind kinds[] = {
		[THREAD_RUNNING] = SPAN_CPU,   [THREAD_DRIVE] = SPAN_KIND_COUNT,
		[THREAD_TIMER] = SPAN_TIMER,   [THREAD_LOCK] = SPAN_LOCK,
		[THREAD_KERNEL] = SPAN_KERNEL, [THREAD_UNREAD] = SPAN_KIND_COUNT,
	};

	if (step_is_blocked(step) || (step->timeslices == 0 && step->state == THREAD_RUNNING))
		return kinds[step->state];
	return step->run_s + step->queued_s >= BUSY_SHARE * length_s(step) && !step->read_bytes
		       ? SPAN_CPU
		       : SPAN_KIND_COUNT;
}

bool span_find_hold(struct span_finder *finder, const struct thread_step *step, bool others_wait,
		    struct found_span *span)
{
	struct open_hold *hold = &finder->hold;
	enum span_kind kind = hold_kind(step);
	bool goes_on = finder->is_held && kind == hold->span.kind;
	bool is_found = false;

	if (goes_on && step->from_s - hold->span.from_s < MAX_PART_S) {
		hold->span.until_s = step->until_s;
		hold->proven_s += length_s(step);
		hold->matters |= others_wait;
		return false;
	}
	if (finder->is_held) {
		*span = hold->span;
		if (!goes_on && kind == SPAN_KIND_COUNT)
			span->until_s += length_s(step) / 2;
		span->waited_s = hold->proven_s;
		is_found = hold->matters || hold->proven_s >= MIN_HOLD_S;
	}

	double before_s = finder->is_held ? 0 : length_s(&finder->last) / 2;

	*hold = (struct open_hold){ { kind, step->from_s - before_s, step->until_s,
				      .source = NO_SOURCE },
				    length_s(step),
				    others_wait || goes_on };
	finder->is_held = kind != SPAN_KIND_COUNT;
	return is_found;
}
