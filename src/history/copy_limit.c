/* Names what limits a copy: first what it waits for, then whether heat, a link or a full cache
 * explains why that end is slow. Evidence that fits two causes names neither. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>

#define NEVER_IDLE_SHARE 0.9 /* of the time */
#define MIN_WORKING_SHARE 0.87
#define SATURATED_SHARE 0.8
#define BUSY_SHARE 0.6
#define IDLE_SHARE 0.35
#define DEEP_QUEUE 4
#define SLOW_REQUEST_S 0.003
#define MIN_WAITING_PERCENT 30
#define MIN_POLLS 2
#define MAJORITY_SHARE 0.6
#define NOTABLE_SHARE 0.25
#define COMPUTING_PERCENT 85
#define GROWTH_RATIO 1.2
#define DRAINING_RATIO 0.7
#define SMALL_REQUEST_BYTES (20.0 * KIB)
#define BULK_REQUEST_BYTES (96.0 * KIB)
#define MIN_FLUSHES_PER_S 3
#define MIN_FLUSHES_PER_WRITE 0.15
#define SMALL_BYTES_PER_FLUSH (256.0 * KIB)
#define MAX_BYTES_PER_FLUSH (2.0 * MIB)
#define MIN_SYNC_SHARE 0.1
#define MIN_OWED_BYTES 8e6
#define FULL_LINK_SHARE 0.8 /* packet headers take the rest of the line rate */

const char *const copy_limit_names[LIMIT_COUNT] = {
	[LIMIT_SOURCE] = "source",       [LIMIT_TARGET] = "target",
	[LIMIT_CACHE] = "cache-full",    [LIMIT_HEAT] = "heat",
	[LIMIT_LINK] = "link",           [LIMIT_UPLINK] = "uplink",
	[LIMIT_WRITEBACK] = "writeback", [LIMIT_SMALL_FILES] = "small-files",
	[LIMIT_SYNC] = "sync",           [LIMIT_PROGRAM] = "program",
};

bool device_is_part_of(const struct machine *machine, const char *part, const char *whole)
{
	const struct array *array = machine_array(machine, whole);
	const struct drive *drive = array ? machine_drive(machine, part) : NULL;

	return text_equal(part, whole) || (drive && array_uses(array, drive));
}

static struct copy_cause cause_of(enum copy_limit limit, enum copy_detail detail,
				  const char *device)
{
	struct copy_cause cause = { limit, .detail = detail };

	text_copy(cause.device, sizeof(cause.device), device ?: "");
	return cause;
}

/* The program. */

static double drive_wait_share(const struct copy_writer *writer)
{
	return writer->wait_shares[WAIT_IO] + writer->wait_shares[WAIT_SYNC] +
	       writer->wait_shares[WAIT_THROTTLED];
}

/* On a crowded CPU it gets less than a core, but is never seen asleep. */
static bool computes(const struct copy_writer *writer)
{
	return writer->poll_count && drive_wait_share(writer) < NOTABLE_SHARE &&
	       (writer->cpu_percent >= COMPUTING_PERCENT ||
		(writer->poll_count > MIN_POLLS + 1 && writer->wait_shares[WAIT_NONE] > 0.95));
}

/* On a timer, a socket or a pipe. */
static bool sleeps(const struct copy_writer *writer)
{
	return writer->poll_count >= MIN_POLLS &&
	       writer->wait_shares[WAIT_OTHER] >
		       2 * (drive_wait_share(writer) + writer->wait_shares[WAIT_UNKNOWN]);
}

static bool has_small_files(const struct copy_writer *writer)
{
	return writer->file_count >= MIN_POLLS && writer->small_file_share >= MAJORITY_SHARE;
}

/* The ends. */

static double request_bytes(const struct copy_end *end)
{
	return end->flow.bytes_per_s / end->flow.requests_per_s;
}

/* Requests so small, one at a time, measure a drive's latency and not its speed. */
static bool has_small_requests(const struct copy_end *end)
{
	return request_bytes(end) <= SMALL_REQUEST_BYTES && end->flow.depth < 2 * end->busy_share;
}

/* A copy that is paced has time in which neither a drive nor the CPU works for it. Some of its CPU
 * time overlaps with readahead. */
static bool has_idle_time(const struct copy_evidence *evidence)
{
	double cpu_share =
		evidence->writer.poll_count ? fmax(evidence->writer.cpu_percent, 0) / 100 : 0;

	return evidence->source.busy_share + evidence->target.busy_share + cpu_share / 2 <
	       MIN_WORKING_SHARE;
}

/* A drive that serves requests in parallel may have spare capacity though it is never idle, so the
 * copy must also be waiting. `is_own`: the known process makes that end's requests itself. */
static bool is_waited_for(const struct copy_evidence *evidence, const struct copy_end *end,
			  bool is_own)
{
	const struct copy_writer *writer = &evidence->writer;

	if (!end->has_counters || end->busy_share < BUSY_SHARE || computes(writer) ||
	    (is_own && sleeps(writer)) || has_idle_time(evidence))
		return false;
	if (is_own && drive_wait_share(writer) >= NOTABLE_SHARE)
		return true;
	/* Busy time is counted in jiffies, and is exact only for requests that take as long. */
	if (end->busy_share >= NEVER_IDLE_SHARE &&
	    end->flow.depth >= SLOW_REQUEST_S * end->flow.requests_per_s)
		return true;
	/* Asynchronous I/O shows neither in a thread's state nor, for AIO, as pressure. */
	return evidence->waiting_percent >= MIN_WAITING_PERCENT ||
	       (end->busy_share >= SATURATED_SHARE && !evidence->is_buffered &&
		end->flow.depth >= DEEP_QUEUE);
}

/* If dirty memory is steady, the target may just be keeping up; if it shrinks, it is catching up.
 */
static bool is_target_behind(const struct copy_evidence *evidence)
{
	const struct copy_writer *writer = &evidence->writer;
	const struct copy_end *target = &evidence->target, *source = &evidence->source;
	double ratio = evidence->issued_bytes_per_s / target->flow.bytes_per_s;
	bool is_held =
		evidence->is_throttled || writer->wait_shares[WAIT_THROTTLED] >= NOTABLE_SHARE;

	if (!target->has_counters ||
	    target->busy_share < (is_held ? BUSY_SHARE : SATURATED_SHARE) ||
	    !(evidence->has_backlog || is_held))
		return false;
	return is_held || ratio >= GROWTH_RATIO ||
	       (ratio >= DRAINING_RATIO && (source->has_counters || writer->poll_count) &&
		source->busy_share <= IDLE_SHARE && !computes(writer) && !sleeps(writer));
}

/* Whether the stream itself has its writes flushed, and not some database beside it. */
static bool syncs(const struct copy_evidence *evidence)
{
	const struct copy_end *target = &evidence->target;
	const struct copy_writer *writer = &evidence->writer;
	double flushes_per_s = target->flushes.requests_per_s;
	bool is_written_at_once =
		target->flow.bytes_per_s >= DRAINING_RATIO * evidence->issued_bytes_per_s;

	if (!is_written_at_once || evidence->is_throttled)
		return false;
	/* A drive without a volatile cache gets no flushes. */
	if (flushes_per_s < MIN_FLUSHES_PER_S)
		return writer->mode == WRITE_SYNC
			       ? request_bytes(target) <= SMALL_REQUEST_BYTES
			       : has_small_files(writer) &&
					 writer->wait_shares[WAIT_SYNC] >= NOTABLE_SHARE;
	return target->flow.bytes_per_s / flushes_per_s <= MAX_BYTES_PER_FLUSH &&
	       (writer->mode == WRITE_SYNC || writer->wait_shares[WAIT_SYNC] >= NOTABLE_SHARE ||
		flushes_per_s >= MIN_FLUSHES_PER_WRITE * target->flow.requests_per_s ||
		(evidence->is_buffered &&
		 evidence->owed_bytes < MIN_OWED_BYTES + evidence->issued_bytes_per_s / 2));
}

static struct copy_cause sync_cause(const struct copy_evidence *evidence)
{
	const struct copy_end *target = &evidence->target;
	bool is_mostly_data =
		target->flushes.requests_per_s >= MIN_FLUSHES_PER_S &&
		target->flow.bytes_per_s / target->flushes.requests_per_s > SMALL_BYTES_PER_FLUSH &&
		target->flushes.depth < IDLE_SHARE && target->busy_share >= BUSY_SHARE;

	return is_mostly_data ? cause_of(LIMIT_UNKNOWN, DETAIL_BUSY_AND_SYNCS, target->name)
			      : cause_of(LIMIT_SYNC, DETAIL_NONE, NULL);
}

/* An end that is waited for is the limit only if its requests are of a fair size. */
static struct copy_cause end_cause(const struct copy_evidence *evidence, const struct copy_end *end)
{
	const struct copy_writer *writer = &evidence->writer;
	bool is_source = end == &evidence->source;
	bool has_large_file =
		writer->file_count >= MIN_POLLS && writer->small_file_share < NOTABLE_SHARE;
	bool sets_size = is_source ? writer->reads_source : !evidence->is_buffered;

	if (has_small_files(writer) && request_bytes(end) < BULK_REQUEST_BYTES)
		return cause_of(LIMIT_SMALL_FILES, DETAIL_NONE, NULL);
	if (has_small_requests(end))
		return has_large_file && sets_size
			       ? cause_of(LIMIT_PROGRAM, DETAIL_SMALL_REQUESTS, NULL)
			       : (struct copy_cause){ 0 };
	/* Small files of another user, or of a script's short commands, look like this. */
	if (is_source && request_bytes(end) < BULK_REQUEST_BYTES && !has_large_file)
		return (struct copy_cause){ 0 };
	return cause_of(is_source ? LIMIT_SOURCE : LIMIT_TARGET, DETAIL_NONE, end->name);
}

/* The end that the copy waits for, or NULL. */
static const struct copy_end *slower_end(const struct copy_evidence *evidence)
{
	const struct copy_end *source = &evidence->source, *target = &evidence->target;
	const struct copy_writer *writer = &evidence->writer;
	bool is_catching_up =
		evidence->issued_bytes_per_s < DRAINING_RATIO * target->flow.bytes_per_s;
	/* RAM hides the target from a buffered copy until that falls behind. */
	double target_share = evidence->is_buffered && is_catching_up ? 0 : target->busy_share;
	bool is_written_through =
		!evidence->is_buffered ||
		(!is_catching_up && !evidence->has_backlog &&
		 evidence->owed_bytes < MIN_OWED_BYTES + evidence->issued_bytes_per_s);

	if (is_target_behind(evidence))
		return target;
	if (is_waited_for(evidence, source, writer->reads_source) &&
	    (source->busy_share >= 2 * target_share ||
	     (evidence->is_buffered && !evidence->has_backlog && !is_written_through)))
		return source;
	if (is_written_through && is_waited_for(evidence, target, writer->poll_count) &&
	    target->busy_share >= 2 * source->busy_share)
		return target;
	return NULL;
}

/* Where no end is saturated. */
static struct copy_cause other_cause(const struct copy_evidence *evidence)
{
	const struct copy_writer *writer = &evidence->writer;
	const struct copy_end *source = &evidence->source, *target = &evidence->target;
	bool is_catching_up =
		evidence->is_buffered &&
		evidence->issued_bytes_per_s < DRAINING_RATIO * target->flow.bytes_per_s;
	double target_share = is_catching_up ? 0 : target->busy_share;
	bool has_room = source->busy_share < SATURATED_SHARE && target_share < SATURATED_SHARE;
	/* Another process may do the reading, so its source must be all but idle. */
	bool idles = sleeps(writer) && !writer->has_unseen_end && target_share < BUSY_SHARE &&
		     source->busy_share < (writer->reads_source ? SATURATED_SHARE : IDLE_SHARE);

	if (has_small_files(writer))
		return idles && writer->cpu_percent < 10 && source->busy_share < MIN_SYNC_SHARE
			       ? cause_of(LIMIT_PROGRAM, DETAIL_SLEEPS, NULL)
			       : cause_of(LIMIT_SMALL_FILES, DETAIL_NONE, NULL);
	if (writer->file_count && writer->small_file_share >= NOTABLE_SHARE)
		return (struct copy_cause){ 0 };
	if (computes(writer) && has_room && writer->file_count)
		return cause_of(LIMIT_PROGRAM, DETAIL_COMPUTES, NULL);
	if (idles)
		return cause_of(LIMIT_PROGRAM, DETAIL_SLEEPS, NULL);
	if (!evidence->is_buffered && has_room &&
	    source->busy_share + target_share >= SATURATED_SHARE &&
	    fmin(source->busy_share, target_share) >= NOTABLE_SHARE)
		return cause_of(LIMIT_UNKNOWN, DETAIL_TAKES_TURNS, NULL);
	return (struct copy_cause){ 0 };
}

/* Why an end is slow. */

/* Events name a drive or an array, or a shared link by its node. */
static bool event_affects(const struct machine *machine, const struct event *event,
			  const char *name)
{
	if (device_is_part_of(machine, event->device, name))
		return true;
	for (size_t i = 0; event->kind == EVENT_LINK_FULL && i < machine->drive_count; i++) {
		if (!device_is_part_of(machine, machine->drives[i]->name, name))
			continue;
		for (const struct node *node = machine->drives[i]->parent; node;
		     node = node->parent) {
			if (text_equal(node->name, event->device))
				return true;
		}
	}
	return false;
}

/* A drive's ceiling is its slowest hop, which may be a chipset's or a switch's uplink. */
static struct copy_cause link_cause(const struct machine *machine, const char *name)
{
	const struct drive *drive = machine_drive(machine, name);
	const struct array *array = machine_array(machine, name);
	const struct node *shared = array ? array_ceiling(machine, array).limit : NULL;

	for (size_t i = 0; i < machine->node_count; i++) {
		const struct node *node = machine->nodes[i];
		bool is_narrowest = drive && drive_is_below(drive, node) &&
				    node->ceiling_bytes_per_s == drive->ceiling_bytes_per_s &&
				    drive_link_bytes_per_s(drive) > drive->ceiling_bytes_per_s;

		if ((node->kind == NODE_CHIPSET || node->kind == NODE_SWITCH) &&
		    (is_narrowest || node == shared || text_equal(node->name, name)))
			return cause_of(LIMIT_UPLINK, DETAIL_NONE, node->name);
	}
	return cause_of(LIMIT_LINK, DETAIL_NONE, name);
}

/* Heat comes first, as it also makes a write's speed drop. */
static bool explain_end(const struct machine *machine, struct event_list ongoing,
			const struct copy_end *end, bool is_target, struct copy_cause *cause)
{
	static const enum event_kind kinds[] = { EVENT_THROTTLE, EVENT_LINK_FULL,
						 EVENT_WRITE_CLIFF };
	const struct drive *drive = machine_drive(machine, end->name);
	const struct array *array = machine_array(machine, end->name);
	double ceiling = (double)(drive   ? drive->ceiling_bytes_per_s
				  : array ? array->ceiling_bytes_per_s
					  : 0);

	for (size_t k = 0; end->name && k < COUNT_OF(kinds); k++) {
		for (const struct event *event = ongoing.items;
		     event && event < ongoing.items + ongoing.count; event++) {
			/* An end that idles is not held back by its heat or its cache. */
			if (event->kind != kinds[k] ||
			    (event->kind != EVENT_LINK_FULL && end->busy_share < IDLE_SHARE) ||
			    !event_affects(machine, event, end->name) ||
			    (event->kind == EVENT_WRITE_CLIFF &&
			     (!is_target || event->cause == CAUSE_TRIM)))
				continue;
			*cause = event->kind == EVENT_LINK_FULL
					 ? link_cause(machine, event->device)
					 : cause_of(event->kind == EVENT_THROTTLE ||
								    event->cause == CAUSE_HEAT
							    ? LIMIT_HEAT
							    : LIMIT_CACHE,
						    DETAIL_NONE, event->device);
			return true;
		}
	}
	/* A link that exceeds its line rate is emulated. */
	if (!(ceiling > 0) || end->flow.bytes_per_s < FULL_LINK_SHARE * ceiling ||
	    end->flow.bytes_per_s > ceiling)
		return false;
	*cause = link_cause(machine, end->name);
	return true;
}

struct copy_cause copy_find_cause(const struct machine *machine,
				  const struct copy_evidence *evidence, struct event_list ongoing)
{
	const struct copy_end *source = &evidence->source, *target = &evidence->target;
	struct copy_cause cause = { 0 };

	if (evidence->has_stopped && evidence->is_unfinished)
		return cause;
	if (evidence->has_stopped) {
		if (evidence->has_backlog && explain_end(machine, ongoing, target, true, &cause))
			return cause;
		cause.limit = evidence->has_backlog || evidence->owed_bytes >= MIN_OWED_BYTES
				      ? LIMIT_WRITEBACK
				      : LIMIT_UNKNOWN;
		return cause;
	}
	if (syncs(evidence) && source->busy_share < BUSY_SHARE &&
	    (target->busy_share >= IDLE_SHARE ||
	     (target->busy_share >= MIN_SYNC_SHARE && !sleeps(&evidence->writer) &&
	      !computes(&evidence->writer))))
		return sync_cause(evidence);

	const struct copy_end *slower = slower_end(evidence);

	cause = slower ? end_cause(evidence, slower) : other_cause(evidence);
	if (cause.limit == LIMIT_SMALL_FILES || cause.detail == DETAIL_SMALL_REQUESTS ||
	    cause.detail == DETAIL_SLEEPS)
		return cause;
	if (evidence->is_filling_ram)
		return cause_of(LIMIT_UNKNOWN, DETAIL_FILLS_RAM, NULL);
	if (cause.limit == LIMIT_PROGRAM)
		return cause;
	if (slower != source && explain_end(machine, ongoing, target, true, &cause))
		return cause;
	if (slower != target)
		explain_end(machine, ongoing, source, false, &cause);
	return cause;
}
