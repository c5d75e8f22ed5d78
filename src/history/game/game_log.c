/* Keeps what samples tell of a game, and its frames. */
#include "internal.h"

#include "ssdtop/base/named_array.h"
#include "ssdtop/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_CLOCK_DRIFT_S 0.003
#define MAX_MARKS 65536
#define MAX_NAMES 64
#define MAX_SPANS (1 << 18) /* holds stop at half of it */
#define MAX_PERIODS 65536
#define MAX_ONGOING_PERIODS 64
#define MIN_DISCARD_BYTES (16 << 20)
#define DISCARD_EFFECT_S 0.5
#define BLOCK_FRAMES 256
#define NEIGHBOUR_FRAMES 30
#define JOIN_GAP_S 0.012
/* Without a game's threads, only drives this idle are known to have held up no frame. */
#define MAX_IDLE_QUEUE_MS 15

struct game_log *game_log_new(void)
{
	struct game_log *log = xcalloc(1, sizeof(*log));

	log->arena = arena_new();
	return log;
}

void game_log_free(struct game_log *log)
{
	if (!log)
		return;
	arena_free(log->arena);
	free(log->marks);
	free(log->spans);
	free(log->periods);
	free(log->discards);
	free(log->frames_ms);
	free(log->blocks);
	free(log);
}

static double on_clock(const struct clock_mark *mark, enum game_clock clock)
{
	return clock == CLOCK_OF_GAME      ? mark->game_s
	       : clock == CLOCK_OF_SAMPLES ? mark->time_s
					   : mark->unix_s;
}

struct clock_mark game_log_moment(const struct game_log *log, enum game_clock clock, double seconds)
{
	size_t low = 0, high = log->mark_count;

	if (!high)
		return (struct clock_mark){ seconds, seconds, seconds };
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(on_clock(&log->marks[middle], clock) <= seconds ? &low : &high) = middle;
	}

	const struct clock_mark *mark = &log->marks[low];
	double since_s = seconds - on_clock(mark, clock);

	return (struct clock_mark){ mark->game_s + since_s, mark->time_s + since_s,
				    mark->unix_s + since_s };
}

static void add_mark(struct game_log *log, struct clock_mark now)
{
	struct clock_mark expected = game_log_moment(log, CLOCK_OF_SAMPLES, now.time_s);

	if (log->mark_count == MAX_MARKS ||
	    (log->mark_count && fabs(expected.game_s - now.game_s) < MAX_CLOCK_DRIFT_S &&
	     fabs(expected.unix_s - now.unix_s) < MAX_CLOCK_DRIFT_S))
		return;
	RESERVE(log->marks, log->mark_capacity, log->mark_count + 1);
	log->marks[log->mark_count++] = now;
}

static void add_span(struct game_log *log, const struct thread_span *span)
{
	struct thread_span *last = log->span_count ? &log->spans[log->span_count - 1] : NULL;
	bool is_hold = !span_is_drive_wait(span->kind) && span->kind < SPAN_UNSEEN_READS;
	bool is_full = log->span_count == MAX_SPANS;

	if (span->kind == SPAN_KIND_COUNT || isnan(span_until_s(span)) ||
	    (is_hold && log->span_count >= MAX_SPANS / 2))
		return;
	if (last && (is_full || (span->kind == SPAN_UNWATCHED && last->kind == SPAN_UNWATCHED &&
				 span->started_s < span_until_s(last) + MAX_CLOCK_DRIFT_S))) {
		*last = span_of(SPAN_UNWATCHED, fmin(last->started_s, span->started_s),
				fmax(span_until_s(last), span_until_s(span)));
		return;
	}
	RESERVE(log->spans, log->span_capacity, log->span_count + 1);
	log->spans[log->span_count++] = *span;
}

static bool has_discarding_mount(const struct machine *machine, const char *name)
{
	const struct drive *drive = machine_drive(machine, name);

	for (size_t i = 0; drive && i < drive->mount_count; i++) {
		if (drive->mounts[i].discards)
			return true;
	}
	return false;
}

static struct slow_period *period_of(struct game_log *log, uint64_t id)
{
	for (size_t age = 1; age <= log->period_count && age <= MAX_ONGOING_PERIODS; age++) {
		if (log->periods[log->period_count - age].id == id)
			return &log->periods[log->period_count - age];
	}
	if (log->period_count == MAX_PERIODS)
		return NULL;
	RESERVE(log->periods, log->period_capacity, log->period_count + 1);
	log->periods[log->period_count] = (struct slow_period){ 0 };
	return &log->periods[log->period_count++];
}

static void add_discards(struct game_log *log, const struct sample *sample, double until_s)
{
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];

		if (device->counts.discard.bytes < MIN_DISCARD_BYTES)
			continue;

		struct discard_history *history =
			NAMED_FIND(log->discards, log->discard_count, device->name, 0)
				?: NAMED_APPEND(log->discards, log->discard_count, device->name);

		history->from_s = log->until_s;
		history->until_s = until_s;
		history->total_s += until_s - log->until_s;
	}
}

bool game_log_stalls_follow_discards(const struct game_log *log, const char *device)
{
	const struct discard_history *history =
		NAMED_FIND(log->discards, log->discard_count, device, 0);
	size_t count = 0, following_count = 0;

	for (size_t i = 0; history && i < log->period_count; i++) {
		if (log->periods[i].is_stall && text_equal(log->periods[i].device, device)) {
			count++;
			following_count += log->periods[i].follows_discard;
		}
	}
	return following_count >= 3 && 4 * following_count >= 3 * count &&
	       history->total_s < (log->until_s - log->from_s) / 4;
}

static void add_periods(struct game_log *log, const struct machine *machine,
			struct event_list events)
{
	for (size_t i = 0; i < events.count; i++) {
		const struct event *event = &events.items[i];
		struct slow_period *period =
			event_is_stall_or_spike(event) || event->kind == EVENT_THROTTLE
				? period_of(log, event->id)
				: NULL;

		if (!period)
			continue;

		double from_s = game_log_moment(log, CLOCK_OF_SAMPLES, event->started_s).game_s;
		double until_s = from_s + event->duration_ms / 1000;
		const struct discard_history *discard =
			NAMED_FIND(log->discards, log->discard_count, event->device, 0);

		*period = (struct slow_period){
			.id = event->id,
			.from_s = from_s,
			.until_s = until_s,
			.follows_discard =
				period->follows_discard ||
				(discard && discard->until_s >= from_s - DISCARD_EFFECT_S &&
				 discard->from_s <= until_s + DISCARD_EFFECT_S / 2),
			.is_stall = event->kind == EVENT_STALL,
			.cause = event->kind == EVENT_THROTTLE ? CAUSE_HEAT : event->cause,
			.mount_discards = has_discarding_mount(machine, event->device),
		};
		text_copy(period->device, sizeof(period->device), event->device);
	}
}

static void add_name(struct game_log *log, const char *name, double seconds)
{
	for (size_t i = 0; i < log->name_count; i++) {
		if (text_equal(log->names[i].text, name)) {
			log->names[i].seconds += seconds;
			return;
		}
	}
	if (*name && log->name_count < MAX_NAMES)
		*ARENA_PUSH(log->arena, log->names, log->name_count) =
			(struct game_name){ arena_strdup(log->arena, name), seconds };
}

static void rank_drives(struct game_log *log, struct name_list drives)
{
	for (size_t i = 0; i < drives.count && log->drives.count < MAX_GAME_DRIVES; i++)
		name_list_add(log->arena, &log->drives, drives.names[i] ?: "");
	for (size_t rank = 0; rank < drives.count && rank < log->drives.count; rank++) {
		for (size_t i = rank + 1; i < log->drives.count; i++) {
			const char *name = log->drives.names[i];

			if (text_equal(name, drives.names[rank])) {
				log->drives.names[i] = log->drives.names[rank];
				log->drives.names[rank] = name;
			}
		}
	}
}

static bool drives_were_idle(const struct sample *sample)
{
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];

		if (device->state != COUNTERS_OK || device->counts.queue_ms > MAX_IDLE_QUEUE_MS)
			return false;
	}
	return sample->device_count && !sample->ongoing.count && !(sample->unwatched_s > 0);
}

void game_log_add(struct game_log *log, const struct machine *machine, const struct sample *sample)
{
	const struct game_sample *game = &sample->game;
	double until_s = sample->time_s - (game->is_followed ? game->clock_offset_s : 0);

	if (!log->mark_count)
		log->from_s = log->until_s = until_s - sample->interval_s;
	add_mark(log, (struct clock_mark){ until_s, sample->time_s, sample->unix_time_s });
	add_discards(log, sample, until_s);
	add_periods(log, machine, sample->ongoing);
	add_periods(log, machine, sample->ended);
	if (game->is_followed) {
		log->has_game = true;
		add_name(log, game->name, until_s - log->until_s);
		rank_drives(log, game->drives);
		for (size_t i = 0; i < game->span_count; i++)
			add_span(log, &game->spans[i]);
	} else if (!drives_were_idle(sample)) {
		/* A request's time counts when it completes, so it may have begun before. */
		struct thread_span unknown = span_of(
			SPAN_UNWATCHED, log->until_s - 2 * MIN_STUTTER_MS / 1000.0, until_s);

		add_span(log, &unknown);
	}
	log->until_s = until_s;
}

/* Spans */

static int compare_starts(const void *a, const void *b)
{
	const struct thread_span *x = a, *y = b;

	return COMPARE(x->started_s, y->started_s) ?: COMPARE(x->kind, y->kind);
}

static enum span_kind family(enum span_kind kind)
{
	return span_is_drive_wait(kind) ? SPAN_READ : kind;
}

static int compare_threads(const void *a, const void *b)
{
	const struct thread_span *x = a, *y = b;

	return COMPARE(x->tid, y->tid) ?: COMPARE(family(x->kind), family(y->kind)) ?: compare_starts(a, b);
}

static bool join(struct thread_span *span, const struct thread_span *next)
{
	double gap_s = span_is_drive_wait(span->kind) ? JOIN_GAP_S : MAX_CLOCK_DRIFT_S;

	if (span->tid != next->tid || family(span->kind) != family(next->kind) ||
	    span->is_main != next->is_main || next->started_s > span_until_s(span) + gap_s)
		return false;
	if (*next->device && (!*span->device || next->waited_ms > span->waited_ms)) {
		memcpy(span->device, next->device, sizeof(span->device));
		span->kind = next->kind;
	}
	span->duration_ms = fmax(span->duration_ms, (span_until_s(next) - span->started_s) * 1000);
	span->waited_ms += next->waited_ms;
	span->is_streaming |= next->is_streaming;
	return true;
}

struct span_array game_log_spans(struct arena *arena, const struct game_log *log)
{
	if (!log->span_count)
		return (struct span_array){ 0 };

	struct span_array spans = { ARENA_COPY(arena, log->spans, log->span_count), 1 };

	qsort(spans.items, log->span_count, sizeof(*spans.items), compare_threads);
	for (size_t i = 1; i < log->span_count; i++) {
		if (!join(&spans.items[spans.count - 1], &spans.items[i]))
			spans.items[spans.count++] = spans.items[i];
	}
	qsort(spans.items, spans.count, sizeof(*spans.items), compare_starts);
	return spans;
}

/* Frames */

static void add_frame(struct game_log *log, double from_s, float frame_ms, double uncertainty_s)
{
	struct frame_block *block = log->block_count ? &log->blocks[log->block_count - 1] : NULL;

	if (!block || block->count == BLOCK_FRAMES || block->until_s != from_s) {
		RESERVE(log->blocks, log->block_capacity, log->block_count + 1);
		block = &log->blocks[log->block_count++];
		*block = (struct frame_block){ .from_s = from_s,
					       .uncertainty_s = uncertainty_s,
					       .first = log->frame_count };
	}
	block->until_s = from_s + frame_ms / 1000.0;
	block->count++;
	block->max_ms = fmaxf(block->max_ms, frame_ms);
	RESERVE(log->frames_ms, log->frame_capacity, log->frame_count + 1);
	log->frames_ms[log->frame_count++] = frame_ms;
}

struct frame_run game_log_add_frames(struct game_log *log, const struct frame_run *run)
{
	struct frame_run kept = { .uncertainty_s = run->uncertainty_s };
	double from_s = run->started_s;
	double first_s = log->block_count ? log->blocks[log->block_count - 1].until_s : log->from_s;

	for (size_t i = 0; i < run->count && log->frame_count < MAX_FRAMES; i++) {
		double until_s = from_s + run->frames_ms[i] / 1000.0;

		if (from_s >= first_s - MAX_CLOCK_DRIFT_S && until_s <= log->until_s) {
			add_frame(log, from_s, run->frames_ms[i], run->uncertainty_s);
			if (!kept.count++) {
				kept.started_s = from_s;
				kept.frames_ms = &run->frames_ms[i];
			}
		}
		from_s = until_s;
	}
	return kept;
}

bool game_log_has_frames(const struct game_log *log)
{
	return log->frame_count;
}

static float longest_frame_ms(const struct game_log *log, double from_s, double until_s)
{
	size_t low = 0, high = log->block_count;
	float max_ms = NAN;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (log->blocks[middle].until_s <= from_s)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < log->block_count && log->blocks[low].from_s < until_s; low++) {
		const struct frame_block *block = &log->blocks[low];
		double at_s = block->from_s;

		if (at_s >= from_s && block->until_s <= until_s) {
			max_ms = fmaxf(max_ms, block->max_ms);
			continue;
		}
		for (size_t i = 0; i < block->count && at_s < until_s; i++) {
			at_s += log->frames_ms[block->first + i] / 1000.0;
			if (at_s > from_s)
				max_ms = fmaxf(max_ms, log->frames_ms[block->first + i]);
		}
	}
	return max_ms;
}

void game_log_read_frames(const struct game_log *log, double from_s, double step_s, float *max_ms,
			  size_t count)
{
	for (size_t i = 0; i < count; i++) {
		double at_s = from_s + (double)i * step_s;
		double game_s = game_log_moment(log, CLOCK_OF_SAMPLES, at_s).game_s;
		/* Time in suspend maps past the next mark, and back to another time. */
		bool is_awake = fabs(game_log_moment(log, CLOCK_OF_GAME, game_s).time_s - at_s) < 1;

		max_ms[i] = is_awake ? longest_frame_ms(log, game_s, game_s + step_s) : NAN;
	}
}

static int compare_floats(const void *a, const void *b)
{
	return COMPARE(*(const float *)a, *(const float *)b);
}

double frames_usual_ms(const float *frames_ms, size_t count, size_t index)
{
	float around[2 * NEIGHBOUR_FRAMES + 1];
	size_t size = 0, short_count = 0;

	if (frames_ms[index] < MIN_STUTTER_MS)
		return NAN;
	for (size_t i = index - MIN(index, NEIGHBOUR_FRAMES);
	     i < count && i <= index + NEIGHBOUR_FRAMES; i++) {
		around[size++] = frames_ms[i];
		short_count += 2 * frames_ms[i] <= frames_ms[index];
	}
	if (short_count <= size / 2)
		return NAN;
	qsort(around, size, sizeof(*around), compare_floats);
	return around[size / 2];
}
