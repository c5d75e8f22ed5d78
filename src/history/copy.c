/* Follows the busiest stream of writes: which process issues it, which drives are its ends, and how
 * much of it waits in RAM. Without a process in sight, the ends are the drives that keep its pace.
 */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>
#include <stdlib.h>

#define TIME_CONSTANT_S 1.5
#define POLLS_REMEMBERED 6
#define MAX_UNEXPLAINED_PERCENT 30
#define MIN_STREAM_BYTES_PER_S 50e3
#define MIN_COPY_BYTES_PER_S 4e6 /* a slower stream counts if it has progress or a limit */
#define MIN_COPY_S 0.7
#define MIN_DRAINED_SHARE 0.25
#define MIN_OWED_BYTES 8e6
#define SMALL_FILE_BYTES (256.0 * KIB)
#define SIGNIFICANT_SHARE 0.25 /* of the copy's rate; less is background I/O */
#define STOPPED_SHARE 0.1
#define SIMILAR_RATIO 1.4
#define NEAR_LIMIT_SHARE 0.9
#define STOPPED_AFTER_S 0.7
#define OVER_AFTER_S 1.4
#define UNFINISHED_LEFT_S 2.0
#define SOURCE_HOLD_S 3.0
#define MIN_BACKLOG_BYTES (1.0 * MIB)
#define MIN_BACKLOG_S 1.0
#define MIN_BACKLOG_SAMPLES 2
#define FAST_FILL_BYTES_PER_S 150e6
#define IMMINENT_WRITEBACK_S 10
#define CAUSE_SETTLES_S 1.2
#define CAUSE_EXPIRES_S 2.2

struct device_flows {
	char name[DEVICE_NAME_SIZE];
	struct copy_flow read, write, flush;
	double busy_share;
	double since_read_s, since_write_s;
	double written_bytes; /* in the latest sample */
};

/* Zeroed when another stream takes over. */
struct stream {
	double age_s;
	struct process_sample process; /* pid 0: none is known */
	struct transfer transfer;      /* its latest, with the ends that were last seen */
	struct copy_writer writer;
	double issued_bytes_per_s,
		read_bytes_per_s; /* by it, and any others that share its target */
	double stopped_s, owed_bytes;
	char inferred_source[DEVICE_NAME_SIZE]; /* reads at the rate of the writes */
	double source_hold_s;                   /* for which it stays without a match */
	bool has_reached_target, is_copy;
	struct copy_cause cause, candidate;
	double candidate_s, unconfirmed_s;
};

struct copy_window {
	const char *const *focus;
	struct device_flows *devices;
	size_t device_count;
	struct stream stream;
	double unplaced_bytes_per_s; /* dirtied by processes whose target is not known */
	double drained_bytes_per_s;  /* out of the page cache */
	double pressure_percent;     /* PSI "some" for I/O */
	double unexplained_percent;  /* the part of that beyond the drives' busy time */
	double waiting_percent;      /* the pressure, or NAN while it is inflated */
	bool is_pressure_inflated;
	/* The rest are not averaged. */
	double unwritten_bytes;
	double backlog_s; /* how long every sample has found pages under writeback */
	int backlog_samples;
};

/* One sample, as it is added. */
struct step {
	const struct machine *machine;
	const struct sample *sample;
	const struct process_table *processes;
	double issued_bytes_per_s, drained_bytes_per_s;
};

enum role { SOURCE, TARGET };

struct copy_window *copy_window_new(const char *const *focus)
{
	struct copy_window *window = xcalloc(1, sizeof(*window));

	window->focus = focus;
	window->unwritten_bytes = window->waiting_percent = window->pressure_percent = NAN;
	return window;
}

void copy_window_free(struct copy_window *window)
{
	if (window)
		free(window->devices);
	free(window);
}

/* Counters. */

static void update_mean(double *mean, double value, double weight)
{
	*mean += weight * ((value > 0 ? value : 0) - *mean);
}

static void update_flow(struct copy_flow *flow, const struct request_counts *counts,
			double interval_s, double weight)
{
	update_mean(&flow->bytes_per_s, (double)counts->bytes / interval_s, weight);
	update_mean(&flow->requests_per_s, (double)counts->requests / interval_s, weight);
	update_mean(&flow->depth, (double)counts->time_ms / 1000 / interval_s, weight);
}

static void update_device(struct device_flows *flows, const struct io_counts *counts,
			  double interval_s, double weight)
{
	/* Older recordings, and md on older kernels, have no busy time. */
	uint64_t busy_ms = counts->busy_ms ?: counts->read.time_ms + counts->write.time_ms;

	update_flow(&flows->read, &counts->read, interval_s, weight);
	update_flow(&flows->write, &counts->write, interval_s, weight);
	update_flow(&flows->flush, &counts->flush, interval_s, weight);
	update_mean(&flows->busy_share, fmin((double)busy_ms / 1000 / interval_s, 1), weight);
	flows->since_read_s = counts->read.bytes ? 0 : flows->since_read_s + interval_s;
	flows->written_bytes = (double)counts->write.bytes;
	flows->since_write_s =
		flows->written_bytes > STOPPED_SHARE * flows->write.bytes_per_s * interval_s
			? 0
			: flows->since_write_s + interval_s;
}

static void add_devices(struct copy_window *window, const struct sample *sample, double weight)
{
	if (window->device_count < sample->device_count)
		window->devices = xreallocarray(window->devices, sample->device_count,
						sizeof(*window->devices));
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];
		struct device_flows *flows = &window->devices[i];

		if (i >= window->device_count || device->first ||
		    !text_equal(flows->name, device->name)) {
			*flows = (struct device_flows){ 0 };
			text_copy(flows->name, sizeof(flows->name), device->name);
		}
		update_device(flows, &device->counts, sample->interval_s, weight);
	}
	window->device_count = sample->device_count;
}

/* A program that sleeps in io_uring counts as waiting for I/O. Pressure that was far above the
 * drives' busy time is ignored until it has fallen again. */
static void add_pressure(struct copy_window *window, const struct sample *sample, double weight)
{
	double pressure = sample->system.some_waiting_percent, busy_ms = 0;

	for (size_t i = 0; i < sample->device_count; i++) {
		const struct io_counts *counts = &sample->devices[i].counts;

		busy_ms += sample->devices[i].pause.was_silent
				   ? sample->interval_s * 1000
				   : (double)(counts->read.time_ms + counts->write.time_ms +
					      counts->discard.time_ms + counts->flush.time_ms);
	}
	if (isnan(window->pressure_percent) || isnan(pressure))
		window->pressure_percent = pressure;
	else
		update_mean(&window->pressure_percent, pressure, weight);
	update_mean(&window->unexplained_percent, pressure - busy_ms / 10 / sample->interval_s,
		    weight);
	if (window->unexplained_percent >= MAX_UNEXPLAINED_PERCENT)
		window->is_pressure_inflated = true;
	else if (window->pressure_percent < MAX_UNEXPLAINED_PERCENT)
		window->is_pressure_inflated = false;
	window->waiting_percent = window->is_pressure_inflated ? NAN : window->pressure_percent;
}

static void add_memory(struct copy_window *window, struct step *step, double weight)
{
	const struct sample *sample = step->sample;
	const struct system_sample *system = &sample->system;
	double unwritten_bytes = system->dirty_bytes + system->writeback_bytes;
	bool has_backlog = system->writeback_bytes >= MIN_BACKLOG_BYTES;

	step->drained_bytes_per_s =
		fmax(system->dirtied_bytes_per_s -
			     (unwritten_bytes - window->unwritten_bytes) / sample->interval_s,
		     0);
	update_mean(&window->drained_bytes_per_s, step->drained_bytes_per_s, weight);
	window->unwritten_bytes = unwritten_bytes;
	window->backlog_s = has_backlog ? window->backlog_s + sample->interval_s : 0;
	window->backlog_samples = has_backlog ? window->backlog_samples + 1 : 0;
}

static bool has_backlog(const struct copy_window *window)
{
	return window->backlog_s >= MIN_BACKLOG_S && window->backlog_samples >= MIN_BACKLOG_SAMPLES;
}

static const struct device_flows *flows_of(const struct copy_window *window, const char *name)
{
	for (size_t i = 0; name && *name && i < window->device_count; i++) {
		if (text_equal(window->devices[i].name, name))
			return &window->devices[i];
	}
	return NULL;
}

static bool is_in_focus(const struct copy_window *window, const struct machine *machine,
			const char *name)
{
	for (size_t i = 0; window->focus && name && *name && window->focus[i]; i++) {
		if (device_is_part_of(machine, name, window->focus[i]) ||
		    device_is_part_of(machine, window->focus[i], name))
			return true;
	}
	return !window->focus;
}

/* The process. */

/* What a stream must outdo to take the current one's place. */
static double stream_bytes_per_s(const struct copy_window *window)
{
	const struct stream *stream = &window->stream;
	const struct device_flows *target = flows_of(window, stream->transfer.target);
	double issued = stream->stopped_s < OVER_AFTER_S ? stream->issued_bytes_per_s : 0;

	if (!stream->process.pid || stream->owed_bytes < MIN_OWED_BYTES)
		return stream->process.pid ? issued : 0;
	return fmax(fmax(issued, MIN_COPY_BYTES_PER_S / SIMILAR_RATIO),
		    target ? target->write.bytes_per_s : 0);
}

/* A script's next `cp` goes on with the same stream. */
static bool is_successor(const struct stream *stream, const struct process_sample *process,
			 const struct transfer *transfer)
{
	return text_equal(process->name, stream->process.name) &&
	       text_equal(transfer->target, stream->transfer.target);
}

static void choose_process(struct copy_window *window, const struct step *step)
{
	struct stream *stream = &window->stream;
	const struct process_entry *current =
		process_table_entry(step->processes, stream->process.pid);
	bool is_active = current && current->active_s >= step->sample->time_s;
	double min_bytes_per_s =
		fmax(SIMILAR_RATIO * stream_bytes_per_s(window), MIN_STREAM_BYTES_PER_S);

	for (size_t i = 0; i < step->sample->transfers.count; i++) {
		const struct transfer *transfer = &step->sample->transfers.items[i];
		const struct process_entry *entry =
			process_table_entry(step->processes, transfer->pid);

		if (!entry || transfer->pid == stream->process.pid ||
		    !(*transfer->source || *transfer->target || transfer->uses_other_storage) ||
		    !(is_in_focus(window, step->machine, transfer->source) ||
		      is_in_focus(window, step->machine, transfer->target)))
			continue;

		double bytes_per_s = entry->process.write_bytes_per_s;
		bool has_progress = !isnan(transfer->done_percent);

		if (!is_active && is_successor(stream, &entry->process, transfer)) {
			stream->process = entry->process;
		} else if (bytes_per_s >= min_bytes_per_s &&
			   (has_progress ||
			    bytes_per_s >=
				    fmin(MIN_COPY_BYTES_PER_S,
					 SIGNIFICANT_SHARE * window->unplaced_bytes_per_s))) {
			/* It was among the unplaced until now, and so is what it has put in RAM. */
			double owed_bytes =
				stream->process.pid || transfer->mode != WRITE_BUFFERED
					? 0
					: fmin(stream->owed_bytes, entry->written_bytes);

			*stream = (struct stream){ .process = entry->process,
						   .owed_bytes = owed_bytes };
			min_bytes_per_s = bytes_per_s;
			is_active = true;
		}
	}
}

static void add_poll(struct stream *stream, const struct transfer *transfer)
{
	struct copy_writer *writer = &stream->writer;
	struct transfer before = stream->transfer;
	double weight = 1 / fmin(++writer->poll_count, POLLS_REMEMBERED);

	stream->transfer = *transfer;
	/* While it waits, no file moves. */
	if (!*transfer->source && !transfer->uses_other_storage)
		text_copy(stream->transfer.source, DEVICE_NAME_SIZE, before.source);
	if (!*transfer->target && !transfer->uses_other_storage)
		text_copy(stream->transfer.target, DEVICE_NAME_SIZE, before.target);
	else
		writer->mode = transfer->mode;
	writer->cpu_percent =
		isnan(writer->cpu_percent)
			? transfer->cpu_percent
			: writer->cpu_percent +
				  fmax(weight, 0.4) * (transfer->cpu_percent - writer->cpu_percent);
	for (enum transfer_wait wait = 0; wait < WAIT_COUNT; wait++)
		update_mean(&writer->wait_shares[wait], wait == transfer->wait, weight);
	if (!isnan(transfer->file_bytes))
		update_mean(&writer->small_file_share,
			    transfer->is_new_file && transfer->file_bytes <= SMALL_FILE_BYTES,
			    1 / fmin(++writer->file_count, POLLS_REMEMBERED));
}

/* Splits the sample's writes into the stream's own, other processes' with a known target, and the
 * rest. Without a process, the rest are the stream. */
static void add_processes(struct copy_window *window, struct step *step, double weight)
{
	const struct sample *sample = step->sample;
	struct stream *stream = &window->stream;
	double placed = 0, issued = 0, read = 0;

	for (size_t i = 0; stream->process.pid && i < sample->transfers.count; i++) {
		if (sample->transfers.items[i].pid == stream->process.pid)
			add_poll(stream, &sample->transfers.items[i]);
	}
	for (size_t i = 0; i < sample->processes.count; i++) {
		const struct process_sample *row = &sample->processes.items[i];
		const struct transfer *transfer = process_table_transfer(step->processes, row->pid);
		bool has_target = transfer && *transfer->target;
		bool is_own = stream->process.pid &&
			      (row->pid == stream->process.pid ||
			       (has_target ? text_equal(transfer->target, stream->transfer.target)
					   : text_equal(row->name, stream->process.name)));

		issued += is_own ? row->write_bytes_per_s : 0;
		read += is_own ? row->read_bytes_per_s : 0;
		if (is_own ? stream->writer.mode != WRITE_DIRECT
			   : has_target && transfer->mode != WRITE_DIRECT)
			placed += row->write_bytes_per_s;
	}

	double unplaced = fmax(sample->system.dirtied_bytes_per_s - placed, 0);

	step->issued_bytes_per_s = stream->process.pid ? issued : unplaced;
	update_mean(&window->unplaced_bytes_per_s, unplaced, weight);
	update_mean(&stream->issued_bytes_per_s, step->issued_bytes_per_s, weight);
	update_mean(&stream->read_bytes_per_s, read, weight);
}

/* The ends. */

static struct copy_end end_of(const struct device_flows *device, enum role role)
{
	struct copy_end end = { device->name, true,
				.flow = role == SOURCE ? device->read : device->write };

	/* The averages linger after a source has finished. */
	if (role == SOURCE && device->since_read_s >= STOPPED_AFTER_S)
		end.flow = (struct copy_flow){ 0 };
	if (role == TARGET)
		end.flushes = device->flush;
	end.busy_share = fmin(device->busy_share, end.flow.depth + end.flushes.depth);
	return end;
}

static bool are_similar(double a, double b)
{
	return a <= SIMILAR_RATIO * b && b <= SIMILAR_RATIO * a;
}

/* The device's rate if it is about `bytes_per_s`, or any rate for NAN; else 0. */
static double matching_rate(const struct copy_window *window, const struct machine *machine,
			    const struct device_flows *device, enum role role, double bytes_per_s)
{
	double own = end_of(device, role).flow.bytes_per_s;

	if (own < MIN_STREAM_BYTES_PER_S || (role == TARGET && !window->stream.process.pid &&
					     !is_in_focus(window, machine, device->name)))
		return 0;
	return isnan(bytes_per_s) || are_similar(own, bytes_per_s) ? own : 0;
}

/* The only device that reads or writes at about this rate, or the busiest if the rate is NAN. An
 * array is preferred to its drives. */
static struct copy_end find_end(const struct copy_window *window, const struct machine *machine,
				enum role role, double bytes_per_s)
{
	struct copy_end best = { 0 };

	for (size_t i = 0; i < window->device_count; i++) {
		const struct device_flows *device = &window->devices[i];
		double rate = matching_rate(window, machine, device, role, bytes_per_s);

		if (rate > best.flow.bytes_per_s ||
		    (rate * SIMILAR_RATIO > best.flow.bytes_per_s && best.name &&
		     device_is_part_of(machine, best.name, device->name)))
			best = end_of(device, role);
	}
	for (size_t i = 0; best.name && i < window->device_count; i++) {
		const struct device_flows *device = &window->devices[i];

		if (matching_rate(window, machine, device, role, bytes_per_s) >
			    SIGNIFICANT_SHARE * best.flow.bytes_per_s &&
		    !device_is_part_of(machine, device->name, best.name))
			best.name = NULL;
	}
	best.has_counters = best.name;
	return best;
}

static struct copy_end named_end(const struct copy_window *window, const char *name, enum role role)
{
	const struct device_flows *device = flows_of(window, name);

	return device ? end_of(device, role) : (struct copy_end){ .name = *name ? name : NULL };
}

/* Deleting a file also drops dirty pages, so the drives must show the bytes too. */
static double written_back_bytes_per_s(const struct copy_window *window)
{
	double written_bytes_per_s = 0;

	for (size_t i = 0; i < window->device_count; i++)
		written_bytes_per_s += window->devices[i].write.bytes_per_s;
	return fmin(window->drained_bytes_per_s, written_bytes_per_s);
}

/* In a buffered copy the source reads as fast as pages are dirtied, and the target writes as fast
 * as they are cleaned. That tells them from drives busy with something else. */
static void find_ends_by_rate(const struct copy_window *window, const struct machine *machine,
			      struct copy_evidence *evidence)
{
	double in = evidence->issued_bytes_per_s, out = written_back_bytes_per_s(window);
	struct copy_end *target = &evidence->target;

	*target = find_end(window, machine, TARGET, NAN);
	evidence->is_buffered =
		has_backlog(window) || SIMILAR_RATIO * fmax(in, out) > target->flow.bytes_per_s;
	if (!evidence->is_buffered)
		evidence->issued_bytes_per_s = target->flow.bytes_per_s;
	if (evidence->issued_bytes_per_s >= SIGNIFICANT_SHARE * target->flow.bytes_per_s)
		evidence->source = find_end(window, machine, SOURCE, evidence->issued_bytes_per_s);
	/* Writeback completes in bursts, so the rate only decides between several writers. */
	if (evidence->is_buffered &&
	    (!target->name || out < SIGNIFICANT_SHARE * target->flow.bytes_per_s))
		*target = find_end(window, machine, TARGET, out);
	/* While RAM takes a fast stream, a drive's trickle is not its target. */
	if (target->flow.bytes_per_s < fmin(STOPPED_SHARE * in, MIN_COPY_BYTES_PER_S) &&
	    !has_backlog(window))
		*target = (struct copy_end){ 0 };
}

/* A writer that is held back is fed in bursts, so a source that has kept its pace stays a while. */
static struct copy_end hold_source(struct copy_window *window, struct copy_end found,
				   double interval_s)
{
	struct stream *stream = &window->stream;

	if (!found.name) {
		stream->source_hold_s = fmax(stream->source_hold_s - interval_s, 0);
		return stream->source_hold_s > 0
			       ? named_end(window, stream->inferred_source, SOURCE)
			       : found;
	}
	if (!text_equal(found.name, stream->inferred_source))
		stream->source_hold_s = 0;
	text_copy(stream->inferred_source, sizeof(stream->inferred_source), found.name);
	stream->source_hold_s = fmin(stream->source_hold_s + interval_s, SOURCE_HOLD_S);
	return found;
}

static void find_ends_by_process(struct copy_window *window, const struct step *step,
				 struct copy_evidence *evidence)
{
	const struct stream *stream = &window->stream;
	const struct transfer *transfer = &stream->transfer;
	struct copy_writer *writer = &evidence->writer;
	bool reads = stream->read_bytes_per_s > SIGNIFICANT_SHARE * stream->issued_bytes_per_s;

	*writer = stream->writer;
	evidence->is_buffered = writer->mode == WRITE_BUFFERED;
	evidence->target = named_end(window, transfer->target, TARGET);
	evidence->source = named_end(window, transfer->source, SOURCE);
	writer->reads_source = evidence->source.name;
	/* It maps its source, or another process feeds it, as in rsync or a pipeline. */
	if (!writer->reads_source && !transfer->uses_other_storage)
		evidence->source = hold_source(
			window,
			find_end(window, step->machine, SOURCE,
				 reads ? stream->read_bytes_per_s : stream->issued_bytes_per_s),
			step->sample->interval_s);
	writer->has_unseen_end = transfer->uses_other_storage || !evidence->target.has_counters ||
				 (reads && !evidence->source.has_counters);
}

/* The verdict. */

static void add_backlog(struct copy_window *window, const struct step *step,
			struct copy_evidence *evidence)
{
	const struct system_sample *system = &step->sample->system;
	const struct device_flows *target = flows_of(window, evidence->target.name);
	struct stream *stream = &window->stream;
	double interval_s = step->sample->interval_s;
	double written_bytes =
		target ? target->written_bytes : step->drained_bytes_per_s * interval_s;
	/* A known process counts at any pace. Unplaced writes may be mere background. */
	double pace = stream->process.pid
			      ? 0
			      : fmax(stream->issued_bytes_per_s, evidence->target.flow.bytes_per_s);
	bool issues = evidence->is_buffered || stream->process.pid
			      ? step->issued_bytes_per_s >
					fmax(SIGNIFICANT_SHARE * pace, MIN_STREAM_BYTES_PER_S / 2)
			      : target && target->since_write_s == 0;

	if (evidence->is_buffered)
		stream->owed_bytes += step->issued_bytes_per_s * interval_s;
	stream->owed_bytes =
		fmax(fmin(stream->owed_bytes - written_bytes, window->unwritten_bytes), 0);
	stream->stopped_s = issues ? 0 : stream->stopped_s + interval_s;
	stream->has_reached_target |=
		evidence->target.flow.bytes_per_s > SIGNIFICANT_SHARE * stream->issued_bytes_per_s;
	evidence->has_stopped = stream->stopped_s >= STOPPED_AFTER_S;
	evidence->is_unfinished =
		stream->process.pid && stream->transfer.left_s > UNFINISHED_LEFT_S;
	evidence->owed_bytes = stream->owed_bytes;
	evidence->has_backlog = evidence->is_buffered && has_backlog(window);
	evidence->is_throttled =
		evidence->is_buffered &&
		window->unwritten_bytes >= NEAR_LIMIT_SHARE * system->dirty_limit_bytes;
	/* Writeback starts at about two thirds of where writers are held back. */
	evidence->is_filling_ram =
		evidence->is_buffered && !stream->has_reached_target && !evidence->has_backlog &&
		stream->issued_bytes_per_s >= FAST_FILL_BYTES_PER_S &&
		window->unwritten_bytes + IMMINENT_WRITEBACK_S * stream->issued_bytes_per_s >=
			system->dirty_limit_bytes * 2 / 3;
}

static bool is_same_cause(const struct copy_cause *a, const struct copy_cause *b)
{
	return a->limit == b->limit && a->detail == b->detail && text_equal(a->device, b->device);
}

/* A cause is told once it has held for a moment, so that a passing state names nothing. */
static void settle_cause(struct stream *stream, struct copy_cause cause, double interval_s)
{
	stream->candidate_s =
		(is_same_cause(&cause, &stream->candidate) ? stream->candidate_s : 0) + interval_s;
	stream->candidate = cause;
	if (stream->candidate_s >= CAUSE_SETTLES_S)
		stream->cause = cause;
	stream->unconfirmed_s =
		is_same_cause(&cause, &stream->cause) ? 0 : stream->unconfirmed_s + interval_s;
	if (stream->unconfirmed_s >= CAUSE_EXPIRES_S)
		stream->cause = (struct copy_cause){ 0 };
}

static bool is_over(const struct copy_window *window, const struct copy_evidence *evidence)
{
	const struct stream *stream = &window->stream;
	const struct device_flows *target = flows_of(window, evidence->target.name);
	bool is_draining =
		evidence->has_backlog && (!target || target->since_write_s < OVER_AFTER_S);

	if (!stream->is_copy && !stream->process.pid)
		return stream->stopped_s > 0 && !is_draining;
	return stream->stopped_s >= OVER_AFTER_S && !is_draining &&
	       (stream->owed_bytes < MIN_OWED_BYTES || !stream->is_copy);
}

static bool is_copy(const struct stream *stream, const struct copy_evidence *evidence)
{
	enum copy_limit limit = stream->cause.limit;

	return stream->age_s >= MIN_COPY_S &&
	       (evidence->issued_bytes_per_s >= MIN_COPY_BYTES_PER_S ||
		(evidence->has_backlog &&
		 evidence->target.flow.bytes_per_s >= MIN_COPY_BYTES_PER_S) ||
		(stream->process.pid && stream->transfer.done_percent > 0) ||
		(limit != LIMIT_UNKNOWN && limit != LIMIT_PROGRAM));
}

static void describe_stream(const struct copy_window *window, const struct copy_evidence *evidence,
			    struct copy_verdict *verdict)
{
	const struct stream *stream = &window->stream;
	double out = evidence->target.has_counters ? evidence->target.flow.bytes_per_s
						   : written_back_bytes_per_s(window);

	verdict->is_copying = true;
	text_copy(verdict->source, sizeof(verdict->source), evidence->source.name ?: "");
	text_copy(verdict->target, sizeof(verdict->target), evidence->target.name ?: "");
	text_copy(verdict->program, sizeof(verdict->program), stream->process.name);
	verdict->bytes_per_s = evidence->has_stopped ? out : evidence->issued_bytes_per_s;
	verdict->cause = stream->cause;
	verdict->is_draining = evidence->has_stopped;
	verdict->is_source_inferred = !evidence->writer.reads_source;
	verdict->has_data_in_ram = evidence->has_backlog || stream->owed_bytes >= MIN_OWED_BYTES;
	/* Pages that leave RAM much faster are going elsewhere, as to a network filesystem. */
	if (evidence->has_backlog && stream->cause.limit != LIMIT_SYNC &&
	    out >= fmax(1, MIN_DRAINED_SHARE * window->drained_bytes_per_s))
		verdict->left_s = window->unwritten_bytes / out;
}

struct copy_verdict copy_window_add(struct copy_window *window, const struct machine *machine,
				    const struct sample *sample,
				    const struct process_table *processes)
{
	struct step step = { machine, sample, .processes = processes };
	struct stream *stream = &window->stream;
	struct copy_verdict verdict = {
		.bytes_per_s = NAN, .left_s = NAN, .unwritten_bytes = NAN, .waiting_percent = NAN
	};
	double interval_s = sample->interval_s,
	       steady_weight = 1 - exp(-interval_s / TIME_CONSTANT_S);

	if (!(interval_s > 0))
		return verdict;
	choose_process(window, &step);
	stream->age_s += interval_s;

	/* A new stream's averages owe nothing to what came before. */
	double weight = fmax(steady_weight, interval_s / stream->age_s);

	add_devices(window, sample, weight);
	add_pressure(window, sample, steady_weight);
	add_memory(window, &step, weight);
	add_processes(window, &step, weight);

	struct copy_evidence evidence = { .issued_bytes_per_s = stream->issued_bytes_per_s,
					  .waiting_percent = window->waiting_percent };

	if (stream->process.pid)
		find_ends_by_process(window, &step, &evidence);
	else
		find_ends_by_rate(window, machine, &evidence);
	add_backlog(window, &step, &evidence);
	if (is_over(window, &evidence)) {
		*stream = (struct stream){ 0 };
	} else {
		settle_cause(stream, copy_find_cause(machine, &evidence, sample->ongoing),
			     interval_s);
		stream->is_copy = is_copy(stream, &evidence) ||
				  (stream->is_copy &&
				   (evidence.has_stopped || stream->owed_bytes >= MIN_OWED_BYTES));
	}
	verdict.unwritten_bytes = window->unwritten_bytes;
	verdict.waiting_percent = window->waiting_percent;
	if (stream->is_copy && (is_in_focus(window, machine, evidence.source.name) ||
				is_in_focus(window, machine, evidence.target.name)))
		describe_stream(window, &evidence, &verdict);
	return verdict;
}
