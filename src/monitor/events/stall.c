/* Stalls: requests in flight and none completing. Pauses close together count as one stall. */
#include "internal.h"

#define RECURRENCE_GAP_S 60.0 /* stalls this close together count as recurring */

static bool is_recurring(const struct stall_history *history, const struct stall_state *stall)
{
	return history->count >= 2 &&
	       stall->episode.from_s - history->until_s <= RECURRENCE_GAP_S &&
	       stall->longest_s < 2 * history->longest_s;
}

static void add_to_history(struct stall_history *history, const struct stall_state *stall)
{
	if (stall->episode.from_s - history->until_s > RECURRENCE_GAP_S)
		*history = (struct stall_history){ 0 };
	history->count++;
	history->until_s = stall->episode.until_s;
	history->longest_s = fmax(history->longest_s, stall->longest_s);
}

static void report(struct device_state *state, struct event_queue *queue, bool is_over)
{
	struct stall_state *stall = &state->stall;
	int count = stall->ended_count + stall->is_ongoing;
	struct short_text longest = format_latency(round(stall->longest_s * 1000) * 1000);

	event_context_add_trim(&stall->context, state, &stall->episode);
	stall->context.happens_without_trim = is_recurring(&state->stall_history, stall);
	if (is_over && (!stall->context.trim.bytes || stall->context.happens_without_trim))
		add_to_history(&state->stall_history, stall);
	stall->last_trim = stall->context.trim;
	stall->last_until_s = stall->episode.until_s;
	stall->last_longest_s = stall->longest_s;

	struct event *event =
		event_queue_add(queue, &stall->episode, EVENT_STALL, state->name, is_over);

	event->longest_pause_ms = stall->longest_s * 1000;
	if (count > 1)
		APPEND(event->text, "%s stalled on and off for %s (%d pauses of up to %s)",
		       state->name, format_duration(event->duration_ms / 1000).text, count,
		       longest.text);
	else if (stall->is_ongoing && !is_over)
		APPEND(event->text, "%s has been stalled for %s", state->name, longest.text);
	else
		APPEND(event->text, "%s stalled %s", state->name, longest.text);
	event_context_explain(&stall->context, event);
}

static bool is_stall(const struct device_state *state, const struct pause_group *pause)
{
	/* If a member stalled too, the stall is reported there, not on the array. */
	for (size_t i = 0; i < state->member_count; i++) {
		if (state->members[i]->last_waiting_s >= pause->from_s)
			return false;
	}
	/* Slow writes are normal on disks and USB sticks, and seldom block anyone. */
	return !drive_is_slow_medium(state->drive) || pause->held_reads ||
	       pause->longest_s >= SURE_STALL_S;
}

static void add_pause(struct device_state *state, const struct sample *sample,
		      const struct pause_group *pause)
{
	struct stall_state *stall = &state->stall;

	if (!stall->episode.is_open) {
		*stall = (struct stall_state){
			.episode = { .is_open = true, .from_s = pause->from_s },
			.context.idle_before_s =
				drive_can_sleep(state->drive) ? pause->idle_before_s : 0,
		};
	}
	stall->episode.from_s = fmin(stall->episode.from_s, pause->from_s);
	stall->episode.until_s = pause->until_s;
	stall->longest_s = fmax(stall->longest_s, pause->longest_s);
	stall->ended_count += pause->ended_count;
	event_context_add(&stall->context, state, sample);
	/* The pause may have begun in an earlier interval, when it was too short to report. */
	stall->context.was_sensor_read |= state->sensor_read_s >= pause->from_s;
}

void stall_update(struct device_state *state, const struct sample *sample,
		  struct event_queue *queue)
{
	const struct pause_sample *pause = &state->latest->pause;
	struct stall_state *stall = &state->stall;
	bool has_stalled = false;

	for (size_t i = 0; i < pause->group_count; i++) {
		const struct pause_group *group = &pause->groups[i];

		has_stalled = is_stall(state, group);
		if (!has_stalled)
			continue;
		if (!stall->is_ongoing &&
		    group->from_s - stall->episode.until_s >= PAUSE_GROUP_GAP_S)
			stall_end(state, queue);
		add_pause(state, sample, group);
		stall->is_ongoing = false;
	}
	if (!stall->episode.is_open)
		return;
	stall->is_ongoing = has_stalled && pause->is_ongoing;

	/* A wait that is still too short to count may become the stall's next pause. */
	double wait_s = PAUSE_GROUP_GAP_S + (pause->was_silent ? SURE_STALL_S : 0);

	report(state, queue, sample->time_s - stall->episode.until_s >= wait_s);
}

void stall_end(struct device_state *state, struct event_queue *queue)
{
	if (state->stall.episode.is_open)
		report(state, queue, true);
}
