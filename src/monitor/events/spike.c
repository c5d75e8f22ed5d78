/* Latency spikes: requests that take much longer than the baseline for the same load. Samples are
 * pooled into windows with enough requests, and a spike is a run of slow windows. */
#include "internal.h"

#define START_SLOWDOWN 2.5
#define START_SLOWDOWN_AFTER_TRIM 1.8
#define MIN_SLOWDOWN 1.4 /* that keeps a spike going */
#define MIN_DURATION_S 0.7
#define MIN_MILD_DURATION_S 1.4
#define STEEP_SLOWDOWN 8.0
#define MIN_STEEP_DURATION_S 0.2
#define END_AFTER_NORMAL_S 1.5
#define END_AFTER_UNEVALUATED_S 3.0
#define MAX_DURATION_S 300.0

#define MIN_REQUESTS 4
#define MIN_TIME_MS 8 /* the kernel counts whole milliseconds */
#define MAX_WINDOW_S 2.0
#define MIN_BUSY_MS 40          /* of a whole spike: ten jiffies */
#define MIN_WAIT_SHARE 0.05     /* of the time, spent waiting */
#define STARVED_SHARE 0.25      /* the same for reads behind writes */
#define STARVED_BYTES_RATIO 8   /* a copy within one drive reads about as much as it writes */
#define AWAKE_REQUESTS_PER_S 15 /* with fewer, a drive enters power saving between them */

/* The latency that a healthy drive may show at any time. The counters do not tell a sequential
 * request from a random one, or a cached write from one that must reach the medium. */
static double healthy_limit_us(const struct device_state *state, const struct load *load)
{
	static const double flash_us[CLASS_COUNT] = { 100, 2000, 10000 };
	static const double disk_us[CLASS_COUNT] = { 15000, 100000, 200000 };
	bool is_slow_medium = drive_is_slow_medium(state->drive);
	double parallelism = is_slow_medium ? 1 : 8, bytes_per_us = is_slow_medium ? 50 : 1000,
	       sum_us = 0;

	for (enum request_class type = 0; type < CLASS_COUNT; type++)
		sum_us += load->shares[type] * ((is_slow_medium ? disk_us : flash_us)[type] *
							fmax(load->depth / parallelism, 1) +
						load->sizes_bytes[type] / bytes_per_us);
	return sum_us;
}

/* Geometric mean. The first and last windows are only partly slow, so they count only if there is
 * little between them. */
static double mean_slowdown(const struct spike_state *spike)
{
	const struct spike_window *first = &spike->first, *last = &spike->last;
	double inner_s = spike->slow_s - first->length_s - last->length_s;

	if (inner_s < first->length_s / 2)
		return fmax(first->slowdown, last->slowdown);
	return exp((spike->log_slowdown_s - log(first->slowdown) * first->length_s -
		    log(last->slowdown) * last->length_s) /
		   inner_s);
}

/* How long the window must have run at `slowdown` to reach its own mean. */
static double slow_part_s(struct spike_window window, double slowdown)
{
	if (window.slowdown <= 1)
		return 0;
	return window.length_s * fmin((1 - 1 / window.slowdown) / (1 - 1 / slowdown), 1);
}

static void estimate_start_and_end(struct spike_state *spike, double slowdown)
{
	spike->episode.from_s = spike->slow_from_s - slow_part_s(spike->before, slowdown) +
				spike->first.length_s - slow_part_s(spike->first, slowdown);
	spike->episode.until_s = spike->slow_until_s + slow_part_s(spike->after, slowdown);
	if (spike->slow_s > spike->first.length_s)
		spike->episode.until_s -= spike->last.length_s - slow_part_s(spike->last, slowdown);
}

static void report(struct device_state *state, struct event_queue *queue, bool is_over)
{
	struct spike_state *spike = &state->spike;
	double slowdown = mean_slowdown(spike),
	       expected_us = exp(spike->log_expected_us_s / spike->slow_s);

	estimate_start_and_end(spike, slowdown);
	event_context_add_trim(&spike->context, state, &spike->episode);

	struct event *event =
		event_queue_add(queue, &spike->episode, EVENT_SPIKE, state->name, is_over);

	event->slowdown = slowdown;
	APPEND(event->text, "%s %s %.*f times slower for %s", state->name,
	       is_over ? "was" : "has been", slowdown < 10, slowdown,
	       format_duration(round(event->duration_ms / 100) / 10).text);
	if (spike->follows_stall_s)
		APPEND(event->text, " following its stall of %s",
		       format_latency(round(spike->follows_stall_s * 1000) * 1000).text);
	APPEND(event->evidence, "%s took %s instead of %s%s.",
	       spike->has_starved_reads ? "Behind heavy writes, reads" : "Requests",
	       format_latency(expected_us * slowdown).text, format_latency(expected_us).text,
	       spike->became_baseline ? ", which from here on counts as usual" : "");
	event_context_explain(&spike->context, event);
}

void spike_end(struct device_state *state, struct event_queue *queue)
{
	struct spike_state *spike = &state->spike;

	if (spike->episode.id)
		report(state, queue, true);
	*spike = (struct spike_state){ .baseline = spike->baseline };
}

static void open_spike(struct device_state *state, struct spike_window window, double now_s)
{
	struct spike_state *spike = &state->spike;
	const struct stall_state *stall = &state->stall;
	double from_s = now_s - window.length_s;

	spike->episode = (struct episode){ .is_open = true, .from_s = from_s };
	spike->first = window;
	spike->slow_from_s = from_s;
	/* The interval in which a stall ends is not evaluated, so allow for a gap. */
	if (stall->last_longest_s && from_s - stall->last_until_s <= 1.5 * window.length_s) {
		spike->follows_stall_s = stall->last_longest_s;
		spike->context.trim = stall->last_trim;
		spike->before =
			(struct spike_window){ fmax(from_s - stall->last_until_s, 0), INFINITY };
	}
}

static void add_slow_window(struct device_state *state, struct spike_window window,
			    double expected_us, const struct sample *sample)
{
	struct spike_state *spike = &state->spike;

	if (!spike->episode.is_open)
		open_spike(state, window, sample->time_s);
	spike->last = window;
	spike->after = (struct spike_window){ 0 };
	spike->slow_until_s = sample->time_s;
	spike->slow_s += window.length_s;
	io_counts_add(&spike->slow_counts, &spike->pending);
	spike->log_slowdown_s += log(window.slowdown) * window.length_s;
	spike->log_expected_us_s += log(expected_us) * window.length_s;
	spike->normal_s = spike->unevaluated_s = 0;
	event_context_add(&spike->context, state, sample);
}

static void add_normal_window(struct device_state *state, struct spike_window window,
			      const struct load *load, struct event_queue *queue)
{
	struct spike_state *spike = &state->spike;

	if (spike->episode.id) {
		if (!spike->normal_s && !spike->unevaluated_s)
			spike->after = window;
		spike->normal_s += window.length_s;
		return;
	}
	if (spike->episode.is_open)
		spike_end(state, queue);
	spike->before = window;
	baseline_learn(&spike->baseline, load, window.length_s, queue->now_s);
}

static double slowdown_threshold(const struct device_state *state, double now_s)
{
	const struct spike_state *spike = &state->spike;

	if (spike->episode.id)
		return fmin(fmax(pow(mean_slowdown(spike), 0.6), MIN_SLOWDOWN), START_SLOWDOWN);
	return trim_is_recent(state, now_s) ? START_SLOWDOWN_AFTER_TRIM : START_SLOWDOWN;
}

/* After a TRIM, reads are also checked alone, or the higher limit for writes would hide them. */
static bool exceeds_healthy_limit(const struct device_state *state, const struct load *load,
				  double factor, double from_s)
{
	const struct spike_state *spike = &state->spike;
	const struct request_counts *done = &spike->pending.read;
	struct load reads = { .shares[CLASS_READ] = 1,
			      .sizes_bytes[CLASS_READ] = load->sizes_bytes[CLASS_READ],
			      .depth = load->depth };
	bool follows_trim = trim_is_recent(state, from_s) || spike->context.trim.bytes > 0;

	if (load->latency_us >= factor * healthy_limit_us(state, load))
		return true;
	return follows_trim && load->shares[CLASS_READ] > 0 && done->requests >= MIN_REQUESTS &&
	       (double)done->time_ms * 1000 / (double)done->requests >=
		       factor * healthy_limit_us(state, &reads);
}

static void evaluate_window(struct device_state *state, const struct sample *sample,
			    struct event_queue *queue)
{
	struct spike_state *spike = &state->spike;
	const struct io_counts *counts = &spike->pending;
	double from_s = sample->time_s - spike->pending_s;
	double requests = (double)(counts->read.requests + counts->write.requests);
	struct load load = baseline_load_of(counts, spike->pending_s);
	double expected_us = baseline_expected_us(&spike->baseline, &load, sample->time_s);
	struct spike_window window = { spike->pending_s, load.latency_us / expected_us };
	double factor = slowdown_threshold(state, from_s);
	bool is_slow = load.latency_us >= factor * expected_us &&
		       exceeds_healthy_limit(state, &load, factor, from_s);
	double waited_s = (load.latency_us - expected_us) / 1e6 * requests / load.depth;
	bool is_noticeable = waited_s >= MIN_WAIT_SHARE * window.length_s ||
			     (trim_is_recent(state, from_s) &&
			      requests >= AWAKE_REQUESTS_PER_S * window.length_s);

	if (drive_can_sleep(state->drive) && waited_s > 0 && waited_s <= spike->pending_wake_up_s &&
	    is_slow) {
		spike->unevaluated_s += window.length_s;
		return;
	}
	state->slower_s = window.slowdown >= MIN_SLOWDOWN ? state->slower_s + window.length_s : 0;
	if (is_slow && requests >= MIN_REQUESTS && (is_noticeable || spike->episode.id))
		add_slow_window(state, window, expected_us, sample);
	else if (isinf(expected_us) && spike->episode.id)
		spike->unevaluated_s += window.length_s;
	else
		add_normal_window(state, window, &load, queue);
}

/* A few reads stuck behind heavy writes vanish in the mean, so they are evaluated separately. */
static bool add_starved_reads(struct device_state *state, const struct sample *sample)
{
	const struct io_counts *counts = &state->latest->counts;
	double interval_ms = sample->interval_s * 1000;
	struct io_counts reads = { .read = counts->read,
				   .busy_ms = (uint64_t)fmin((double)counts->read.time_ms,
							     interval_ms) };

	if (!reads.read.requests || reads.read.bytes > counts->write.bytes / STARVED_BYTES_RATIO ||
	    fmin((double)counts->write.time_ms, (double)reads.read.time_ms) <
		    STARVED_SHARE * interval_ms)
		return false;

	struct spike_state *spike = &state->spike;
	struct load load = baseline_load_of(&reads, sample->interval_s);
	double expected_us = baseline_expected_us(&spike->baseline, &load, sample->time_s);

	if (load.latency_us < STEEP_SLOWDOWN * fmax(expected_us, healthy_limit_us(state, &load)))
		return false;
	spike->has_starved_reads |= !spike->episode.is_open;
	spike->pending = reads;
	add_slow_window(state,
			(struct spike_window){ sample->interval_s, load.latency_us / expected_us },
			expected_us, sample);
	return true;
}

static void add_sample(struct device_state *state, const struct sample *sample,
		       struct event_queue *queue)
{
	struct spike_state *spike = &state->spike;
	const struct io_counts *counts = &state->latest->counts, *sum = &spike->pending;
	bool is_idle = !counts->read.requests && !counts->write.requests;

	if (state->latest->pause.group_count || state->latest->pause.is_undecided) {
		spike->before = (struct spike_window){ 0 };
	} else if (add_starved_reads(state, sample)) {
		state->slower_s = 0;
	} else if (cliff_is_bulk_write(counts, sample->interval_s) ||
		   (is_idle && !spike->pending_s)) {
		spike->before = (struct spike_window){ 0 };
		spike->unevaluated_s += sample->interval_s;
	} else {
		io_counts_add(&spike->pending, counts);
		spike->pending_s += sample->interval_s;
		spike->pending_wake_up_s += state->latest->pause.wake_up_s;
		if (spike->pending_s < MAX_WINDOW_S &&
		    (sum->read.requests + sum->write.requests < MIN_REQUESTS ||
		     sum->read.time_ms + sum->write.time_ms < MIN_TIME_MS))
			return;
		evaluate_window(state, sample, queue);
	}
	spike->pending = (struct io_counts){ 0 };
	spike->pending_s = spike->pending_wake_up_s = 0;
}

/* The slow windows together give a better estimate of the queue depth than each alone. */
static bool is_slow_overall(const struct device_state *state, double now_s)
{
	const struct spike_state *spike = &state->spike;
	struct load load = baseline_load_of(&spike->slow_counts, spike->slow_s);

	return spike->slow_counts.busy_ms >= MIN_BUSY_MS &&
	       load.latency_us >= slowdown_threshold(state, spike->slow_from_s) *
					  baseline_expected_us(&spike->baseline, &load, now_s);
}

/* A lone window pooled from several intervals may hold just one slow request. */
static bool has_lasted_enough(const struct spike_state *spike, double interval_s)
{
	if (spike->slow_s <= spike->first.length_s && spike->first.length_s > 1.5 * interval_s)
		return false;
	if (spike->has_starved_reads)
		return spike->slow_s >= MIN_DURATION_S &&
		       spike->slow_counts.read.requests >= MIN_REQUESTS;

	double slowdown = mean_slowdown(spike);

	return spike->slow_s >= (slowdown >= STEEP_SLOWDOWN   ? MIN_STEEP_DURATION_S
				 : slowdown >= START_SLOWDOWN ? MIN_DURATION_S
							      : MIN_MILD_DURATION_S);
}

void spike_update(struct device_state *state, const struct sample *sample,
		  struct event_queue *queue)
{
	struct spike_state *spike = &state->spike;

	add_sample(state, sample, queue);
	if (!spike->episode.is_open)
		return;
	if (spike->slow_until_s - spike->slow_from_s >= MAX_DURATION_S && spike->episode.id) {
		spike->became_baseline = true;
		spike->baseline = (struct baseline){ 0 };
	}
	if (spike->became_baseline || spike->normal_s >= END_AFTER_NORMAL_S ||
	    spike->unevaluated_s >= (spike->episode.id ? END_AFTER_UNEVALUATED_S : MIN_DURATION_S))
		spike_end(state, queue);
	else if (spike->episode.id || (has_lasted_enough(spike, sample->interval_s) &&
				       is_slow_overall(state, sample->time_s)))
		report(state, queue, false);
}
