/* TRIM bursts, as distinct from the steady trickle of a filesystem mounted with `discard`. */
#include "internal.h"

#define TRICKLE_BYTES_PER_S (8.0 * MIB)
#define END_AFTER_S 2.0

static void report(struct device_state *state, struct event_queue *queue, bool is_over)
{
	struct trim_state *trim = &state->trim;

	/* An array's TRIM is reported on the drives that get it. */
	if (state->member_count) {
		trim->episode.is_open = !is_over;
		return;
	}

	struct event *event =
		event_queue_add(queue, &trim->episode, EVENT_TRIM, state->name, is_over);

	event->discarded_bytes = trim->burst.bytes;
	APPEND(event->text, "%s got a TRIM of %s", state->name,
	       format_capacity(trim->burst.bytes).text);
	APPEND(event->evidence, "Its discards took %s in all.",
	       format_latency(trim->burst.time_ms * 1000).text);
	event_context_set_processes(&trim->context, event);
}

/* Returns the discards of the last TRIM_WINDOW_S seconds. */
static struct burst add_to_window(struct trim_state *trim, struct burst interval)
{
	struct burst *second = &trim->seconds[(uint64_t)interval.until_s % TRIM_WINDOW_S];
	struct burst sum = { interval.from_s, interval.until_s, 0, 0 };

	if (!second->bytes || floor(second->until_s) != floor(interval.until_s))
		*second = (struct burst){ .from_s = interval.from_s };
	second->until_s = interval.until_s;
	second->bytes += interval.bytes;
	second->time_ms += interval.time_ms;
	for (size_t i = 0; i < TRIM_WINDOW_S; i++) {
		second = &trim->seconds[i];
		if (second->bytes > 0 && interval.until_s - second->until_s < TRIM_WINDOW_S) {
			sum.from_s = fmin(sum.from_s, second->from_s);
			sum.bytes += second->bytes;
			sum.time_ms += second->time_ms;
		}
	}
	return sum;
}

static void add_discards(struct device_state *state, const struct sample *sample, double bytes)
{
	struct trim_state *trim = &state->trim;
	double time_ms = (double)state->latest->counts.discard.time_ms;

	if (trim->episode.is_open) {
		trim->burst.bytes += bytes;
		trim->burst.time_ms += time_ms;
	} else {
		struct burst sum =
			add_to_window(trim, (struct burst){ sample->time_s - sample->interval_s,
							    sample->time_s, bytes, time_ms });

		if (sum.bytes < TRIM_BURST_BYTES)
			return;
		*trim = (struct trim_state){ .burst = sum,
					     .episode = { .is_open = true, .from_s = sum.from_s } };
	}
	trim->last_active_s = trim->burst.until_s = trim->episode.until_s = sample->time_s;
	event_context_add(&trim->context, state, sample);
}

/* The stalled requests may be more discards. Short freezes must not keep a TRIM open for ever. */
static bool may_hold_discards(const struct pause_sample *pause)
{
	for (size_t i = 0; i < pause->group_count; i++) {
		if (pause->groups[i].longest_s >= LONG_PAUSE_S)
			return true;
	}
	return false;
}

void trim_update(struct device_state *state, const struct sample *sample, struct event_queue *queue)
{
	struct trim_state *trim = &state->trim;
	double bytes = (double)state->latest->counts.discard.bytes;

	if (bytes >= fmin(TRICKLE_BYTES_PER_S * sample->interval_s, TRIM_BURST_BYTES))
		add_discards(state, sample, bytes);
	else if (may_hold_discards(&state->latest->pause))
		trim->last_active_s = sample->time_s;
	if (trim->episode.is_open)
		report(state, queue, sample->time_s - trim->last_active_s >= END_AFTER_S);
}

void trim_end(struct device_state *state, struct event_queue *queue)
{
	if (state->trim.episode.is_open)
		report(state, queue, true);
}
