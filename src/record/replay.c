#include "ssdtop/record/replay.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/text.h"
#include "ssdtop/history/summary.h"

#include <stdlib.h>
#include <sys/param.h>

#define MAX_SEEK_POINTS 64
#define FIRST_GAP_SAMPLES 256 /* between seek points; it doubles whenever the index is full */
#define WARM_UP_TICKS 40      /* that the copy verdict needs before the cursor */
#define TIME_SLICE_S 0.06
#define SAMPLES_PER_CLOCK_READ 32
#define SPARE_POINTS 8

/* A place between two samples. */
struct replay_position {
	struct recording *reader;
	int64_t tick; /* of the last sample before it */
	uint64_t sample_count;
};

/* With the state that depends on all earlier samples. */
struct seek_point {
	struct replay_position position;
	struct usage_snapshot usage;
	struct temperature_snapshot *temperatures;
};

/* A part of the recording, at a finer step than the whole history holds. */
struct zoom_range {
	int64_t first_tick, last_tick, step_ticks;
	struct history *history; /* NULL: empty */
};

struct replay {
	double interval_s;
	uint64_t sample_count; /* of the first pass; the file may have grown since */
	char error[96];
	struct history *history;
	struct usage *usage;
	struct arena *arena;
	struct game_log *game_log;
	const struct game_report *game;

	struct seek_point index[MAX_SEEK_POINTS];
	int index_count;
	uint64_t gap_samples;

	int64_t cursor_tick;
	struct replay_position cursor; /* just after `sample` */
	const struct sample *sample;

	struct zoom_range cached, loading;
	struct replay_position loader; /* within `loading` */
};

static void move_to(struct replay_position *position, const struct replay_position *to)
{
	recording_close(position->reader);
	*position = *to;
	position->reader = recording_copy(to->reader);
}

/* NULL at the end, and if the file has been damaged since the first pass. */
static const struct sample *read_next(const struct replay *replay, struct replay_position *position)
{
	const struct sample *sample;

	if (position->sample_count == replay->sample_count ||
	    recording_next(position->reader, &sample, NULL) <= 0)
		return NULL;
	position->sample_count++;
	position->tick = history_tick_of(sample, replay->interval_s, position->tick);
	return sample;
}

/* The seek index */

static void release_point(struct seek_point *point)
{
	recording_close(point->position.reader);
	usage_snapshot_release(&point->usage);
	temperature_snapshot_free(point->temperatures);
}

static void halve_index(struct replay *replay)
{
	for (int i = 0; i < MAX_SEEK_POINTS; i++) {
		if (i % 2)
			release_point(&replay->index[i]);
		else
			replay->index[i / 2] = replay->index[i];
	}
	replay->index_count /= 2;
	replay->gap_samples *= 2;
}

static void index_if_due(struct replay *replay, struct recording *recording)
{
	if (replay->sample_count % replay->gap_samples)
		return;
	if (replay->index_count == MAX_SEEK_POINTS)
		halve_index(replay);
	replay->index[replay->index_count++] = (struct seek_point){
		{ recording_copy(recording), history_last_tick(replay->history),
		  replay->sample_count },
		usage_snapshot_copy(usage_current(replay->usage)),
		history_save_temperatures(replay->history),
	};
}

/* Or the first. */
static const struct seek_point *point_before(const struct replay *replay, int64_t tick)
{
	int i = replay->index_count - 1;

	while (i > 0 && replay->index[i].position.tick >= tick)
		i--;
	return &replay->index[i];
}

static void restore_point(struct replay *replay, const struct seek_point *point)
{
	move_to(&replay->cursor, &point->position);
	usage_restore(replay->usage, &point->usage);
	history_restore_temperatures(replay->history, point->temperatures);
}

bool replay_seek(struct replay *replay, int64_t tick)
{
	const struct seek_point *point = point_before(replay, tick - WARM_UP_TICKS);

	if (tick == replay->cursor_tick)
		return false;
	if (tick < replay->cursor_tick || point->position.tick > replay->cursor.tick)
		restore_point(replay, point);
	replay->cursor_tick = tick;
	while (replay->cursor.tick < tick &&
	       (replay->sample = read_next(replay, &replay->cursor))) {
		history_add_temperatures(replay->history, replay->sample);
		usage_add(replay->usage, replay_machine(replay), replay->sample);
	}
	return true;
}

/* The zoom cache */

static struct history *new_history(const struct replay *replay, size_t max_events)
{
	return history_new(&(struct history_options){ .interval_s = replay->interval_s,
						      .max_events = max_events,
						      .max_latency_bytes = SIZE_MAX });
}

static void clear_range(struct zoom_range *range)
{
	history_free(range->history);
	*range = (struct zoom_range){ 0 };
}

static struct zoom_range range_around(const struct replay *replay, struct replay_view view,
				      int64_t margin_points)
{
	int64_t step = view.step_ticks, end = view.last_tick | (step - 1);

	return (struct zoom_range){
		.first_tick = MAX(end + 1 - (view.point_count + margin_points) * step,
				  history_first_tick(replay->history)),
		.last_tick = MIN(end + margin_points * step, history_last_tick(replay->history)),
		.step_ticks = step,
	};
}

static bool contains(const struct zoom_range *range, const struct zoom_range *part)
{
	return range->history && range->first_tick <= part->first_tick &&
	       range->last_tick >= part->last_tick;
}

static bool can_show(const struct zoom_range *range, const struct zoom_range *part)
{
	return contains(range, part) &&
	       (range->step_ticks <= part->step_ticks ||
		history_holds(range->history, part->first_tick, part->step_ticks));
}

/* With a margin for scrolling on both sides, as far as a history holds it at this step. */
static void start_loading(struct replay *replay, struct replay_view view)
{
	int spare = HISTORY_POINTS - SPARE_POINTS - view.point_count;

	clear_range(&replay->loading);
	replay->loading = range_around(replay, view, MAX(MIN(spare, view.point_count) / 2, 0));
	replay->loading.history = new_history(replay, 0);
	move_to(&replay->loader, &point_before(replay, replay->loading.first_tick)->position);
}

/* Returns whether the range is complete. */
static bool continue_loading(struct replay *replay)
{
	struct replay_position *loader = &replay->loader;
	double deadline_s = clock_monotonic_s() + TIME_SLICE_S;
	const struct sample *sample;

	while (loader->tick < replay->loading.last_tick && (sample = read_next(replay, loader))) {
		if (loader->tick >= replay->loading.first_tick)
			history_add(replay->loading.history, sample);
		if (loader->sample_count % SAMPLES_PER_CLOCK_READ == 0 &&
		    clock_monotonic_s() > deadline_s)
			return false;
	}
	return true;
}

/* Returns whether the view is to be read from the cache: not while it loads, nor where the whole
 * history is fine enough. */
static bool update_cache(struct replay *replay, struct replay_view view)
{
	struct zoom_range wanted = range_around(replay, view, 0);
	bool is_needed = !history_holds(replay->history, wanted.first_tick, wanted.step_ticks);

	if (!is_needed || can_show(&replay->cached, &wanted)) {
		clear_range(&replay->loading);
		return is_needed;
	}
	if (!contains(&replay->loading, &wanted) || replay->loading.step_ticks != wanted.step_ticks)
		start_loading(replay, view);
	if (!continue_loading(replay))
		return false;
	clear_range(&replay->cached);
	replay->cached = replay->loading;
	replay->loading = (struct zoom_range){ 0 };
	return true;
}

void replay_load_view(struct replay *replay, struct replay_view view)
{
	bool covers_view = update_cache(replay, view);

	history_set_detail(replay->history, replay->cached.history, covers_view);
}

bool replay_is_loading(const struct replay *replay)
{
	return replay->loading.history;
}

/* The first pass */

struct replay *replay_open(struct recording *recording, struct error *err)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));
	const struct sample *sample;
	int status;

	replay->interval_s = recording_header(recording)->interval_s;
	replay->history = new_history(replay, SUMMARY_MAX_EVENTS);
	replay->usage = usage_new();
	replay->arena = arena_new();
	replay->game_log = game_log_new();
	replay->gap_samples = FIRST_GAP_SAMPLES;
	index_if_due(replay, recording);
	while ((status = recording_next(recording, &sample, err)) > 0) {
		history_add(replay->history, sample);
		usage_add(replay->usage, recording_machine(recording), sample);
		game_log_add(replay->game_log, recording_machine(recording), sample);
		replay->sample_count++;
		index_if_due(replay, recording);
	}
	if (status < 0 || recording_add_frames(recording, replay->game_log, err) < 0) {
		replay_close(replay);
		return NULL;
	}
	text_copy(replay->error, sizeof(replay->error), recording_error(recording));
	replay->game = game_log_report(replay->arena, replay->game_log);
	history_set_detail(replay->history, NULL, false);
	restore_point(replay, &replay->index[0]);
	return replay;
}

void replay_close(struct replay *replay)
{
	clear_range(&replay->cached);
	clear_range(&replay->loading);
	recording_close(replay->loader.reader);
	recording_close(replay->cursor.reader);
	for (int i = 0; i < replay->index_count; i++)
		release_point(&replay->index[i]);
	game_log_free(replay->game_log);
	arena_free(replay->arena);
	usage_free(replay->usage);
	history_free(replay->history);
	free(replay);
}

double replay_interval_s(const struct replay *replay)
{
	return replay->interval_s;
}

const char *replay_error(const struct replay *replay)
{
	return replay->error;
}

struct history *replay_history(const struct replay *replay)
{
	return replay->history;
}

struct usage *replay_usage(const struct replay *replay)
{
	return replay->usage;
}

const struct game_log *replay_game_log(const struct replay *replay)
{
	return replay->game_log;
}

const struct game_report *replay_game(const struct replay *replay)
{
	return replay->game;
}

const struct sample *replay_sample(const struct replay *replay)
{
	return replay->sample;
}

const struct machine *replay_machine(const struct replay *replay)
{
	return recording_machine(replay->cursor.reader);
}
