/* Finds when a frame log was written. The file's times give an estimate, which is then corrected by
 * matching long frames to the spans in which the main thread was held. */
#include "internal.h"

#include "ssdtop/base/units.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define TIME_ZONE_STEP_S 900.0
#define MAX_TIME_ZONE_S (26 * 3600.0)
#define MTIME_ERROR_S 0.01
#define WRITE_S_PER_FRAME 1e-5 /* MangoHud to 0.6.8 writes all rows after the last frame */
#define NAME_ERROR_S 0.6
#define SEARCH_S 1.5
#define MATCH_S 0.025
#define MIN_MATCHED_MS 30
#define MIN_CHECKED_MS 70
#define MAX_CHECKED_MS 1000 /* a loading screen may be drawn by another thread */
#define MAX_OFFSETS 65536

/* Of the first frame's start. */
struct estimate {
	double started_s, uncertainty_s;
};

static double game_s_of(const struct game_log *log, double unix_s)
{
	return game_log_moment(log, CLOCK_OF_UNIX, unix_s).game_s;
}

static struct estimate by_mtime(const struct game_log *log, const struct frame_log *frames)
{
	double late_s = frames->is_named_by_end ? (double)frames->count * WRITE_S_PER_FRAME / 2 : 0;
	double ended_s = game_s_of(log, frames->written_unix_s) - late_s;

	return (struct estimate){ ended_s - frames->length_s + frames->lead_s,
				  MTIME_ERROR_S + late_s };
}

static struct estimate by_name(const struct game_log *log, const struct frame_log *frames)
{
	double named_s = game_s_of(log, frames->named_unix_s + 0.5);

	return (struct estimate){ named_s - (frames->is_named_by_end ? frames->length_s : 0) +
					  frames->lead_s,
				  NAME_ERROR_S };
}

static bool overlaps_samples(const struct game_log *log, const struct frame_log *frames,
			     struct estimate estimate)
{
	double ended_s = estimate.started_s + frames->length_s - frames->lead_s;
	double shared_s = fmin(ended_s, log->until_s) - fmax(estimate.started_s, log->from_s);

	return shared_s > fmin(estimate.uncertainty_s, (ended_s - estimate.started_s) / 2);
}

/* For each long frame and each span of about its length nearby: the shift that joins their ends. */
static double *find_offsets(struct arena *arena, const struct game_log *log,
			    const struct frame_log *frames, struct estimate estimate, size_t *count)
{
	struct span_array spans = game_log_spans(arena, log);
	double search_s = SEARCH_S + estimate.uncertainty_s, until_s = estimate.started_s;
	double *offsets = NULL;
	size_t first = 0;

	*count = 0;
	for (size_t index = 0; index < frames->count && *count < MAX_OFFSETS; index++) {
		double frame_ms = frames->frames_ms[index];
		double usual_ms = frames_usual_ms(frames->frames_ms, frames->count, index);

		until_s += frame_ms / 1000;
		if (isnan(usual_ms))
			continue;
		while (first < spans.count &&
		       span_until_s(&spans.items[first]) < until_s - search_s)
			first++;
		for (size_t i = first, end = MIN(spans.count, first + MAX_OFFSETS / 16);
		     i < end && spans.items[i].started_s < until_s + search_s; i++) {
			const struct thread_span *span = &spans.items[i];
			double offset_s = span_until_s(span) - until_s;
			double error_ms = fabs(frame_ms - usual_ms / 2 - span->duration_ms);

			if (span->is_main && span->slack_ms <= MATCH_S * 1000 &&
			    span->duration_ms >= MIN_MATCHED_MS && fabs(offset_s) <= search_s &&
			    error_ms <= MATCH_S * 1000 + usual_ms / 2 + frame_ms / 10)
				*ARENA_PUSH(arena, offsets, *count) = offset_s;
		}
	}
	if (*count)
		qsort(offsets, *count, sizeof(*offsets), compare_doubles);
	return offsets;
}

/* Returns the number of long frames that then match a span. */
static size_t correct(const struct game_log *log, const struct frame_log *frames,
		      struct estimate *estimate)
{
	struct arena *arena = arena_new();
	size_t count, best = 0, best_votes = 0, rival_votes = 0, unmoved_votes = 0;
	const double *offsets = find_offsets(arena, log, frames, *estimate, &count);

	for (size_t first = 0, end = 0; first < count; first++) {
		while (end < count && offsets[end] - offsets[first] <= 2 * MATCH_S)
			end++;
		if (end - first > best_votes) {
			rival_votes = first >= best + best_votes ? best_votes : rival_votes;
			best = first;
			best_votes = end - first;
		} else if (first >= best + best_votes) {
			rival_votes = MAX(rival_votes, end - first);
		}
		unmoved_votes += fabs(offsets[first]) <= 2 * MATCH_S;
	}

	double offset_s = count ? offsets[best + best_votes / 2] : 0;
	bool is_precise = estimate->uncertainty_s <= MATCH_S;
	/* One match proves little, unless the estimate allows for it. */
	size_t needed_votes = !is_precise && fabs(offset_s) <= estimate->uncertainty_s
				      ? 1
				      : 2 * unmoved_votes + 2;

	arena_free(arena);
	if (best_votes < needed_votes || best_votes == rival_votes)
		return unmoved_votes;
	*estimate = (struct estimate){ estimate->started_s + offset_s, MATCH_S / 2 };
	return best_votes;
}

static int refuse(const struct game_log *log, const struct frame_log *frames,
		  struct estimate estimate, struct error *err)
{
	struct clock_mark from = game_log_moment(log, CLOCK_OF_GAME, log->from_s);
	double unix_s = game_log_moment(log, CLOCK_OF_GAME, estimate.started_s).unix_s;

	if (isnan(unix_s))
		return error_set(err, -EINVAL,
				 "%.200s has no time in its name and no time of its own, so its "
				 "frames cannot be placed; name the file that MangoHud wrote",
				 frames->name);
	return error_set(
		err, -ERANGE,
		"%.200s is from another run%s: it covers %s from %.10s %s, and the "
		"recording %s from %.10s %s",
		frames->name,
		isnan(frames->named_unix_s) ? ", or has lost both its name and its time" : "",
		format_duration(frames->length_s).text, format_date(unix_s).text,
		format_clock(unix_s).text, format_duration(log->until_s - log->from_s).text,
		format_date(from.unix_s).text, format_clock(from.unix_s).text);
}

/* A log of the run before or after may overlap this one by its times. But then the main thread's
 * waits fall on short frames. */
static int check_waits(const struct game_log *log, const struct frame_log *frames,
		       struct estimate estimate, struct error *err)
{
	struct arena *arena = arena_new();
	struct span_array spans = game_log_spans(arena, log);
	size_t index = 0, count = 0, short_count = 0;
	double at_s = estimate.started_s;

	for (size_t i = 0; i < spans.count; i++) {
		const struct thread_span *span = &spans.items[i];
		double middle_s = span->started_s + span->duration_ms / 2000;

		if (!span->is_main || !span_is_drive_wait(span->kind) || span->is_loading ||
		    span->duration_ms < MIN_CHECKED_MS || span->duration_ms > MAX_CHECKED_MS ||
		    middle_s < at_s)
			continue;
		for (; index < frames->count && at_s + frames->frames_ms[index] / 1000.0 < middle_s;
		     index++)
			at_s += frames->frames_ms[index] / 1000.0;
		if (index < frames->count) {
			count++;
			short_count += frames->frames_ms[index] < MIN_STUTTER_MS;
		}
	}
	arena_free(arena);
	if (short_count < 2 || 3 * short_count < count)
		return 0;
	return error_set(
		err, -ERANGE,
		"%.200s seems to be from another run: %zu of the main thread's %zu waits for "
		"a drive fall on frames that were on time",
		frames->name, short_count, count);
}

/* The name is in local time, and the log may have been made in another time zone. */
static bool agree(struct estimate mtime, struct estimate name)
{
	double apart_s = mtime.started_s - name.started_s;

	return fabs(apart_s) <= MAX_TIME_ZONE_S && fabs(remainder(apart_s, TIME_ZONE_STEP_S)) <=
							   mtime.uncertainty_s + name.uncertainty_s;
}

int game_log_place_frames(const struct game_log *log, const struct frame_log *frames,
			  struct frame_run *run, struct error *err)
{
	struct estimate mtime = by_mtime(log, frames), name = by_name(log, frames);
	bool has_name = !isnan(frames->named_unix_s);
	bool trusts_mtime = !isnan(frames->written_unix_s) && (!has_name || agree(mtime, name));
	struct estimate best = trusts_mtime ? mtime : name;

	if (trusts_mtime && has_name && !overlaps_samples(log, frames, mtime))
		best = name;
	if (!isnan(best.started_s) && overlaps_samples(log, frames, best)) {
		double ended_s = best.started_s + frames->length_s;
		bool may_be_copy = !has_name && ended_s > log->until_s + SEARCH_S;

		/* A copy's mtime may put a part of any log within the recording. */
		if (correct(log, frames, &best) < 2 && may_be_copy)
			return refuse(log, frames, best, err);
	} else if (!isnan(mtime.started_s) && overlaps_samples(log, frames, mtime) &&
		   correct(log, frames, &mtime) >= 2) {
		best = mtime;
	} else {
		return refuse(log, frames, best, err);
	}
	if (!frames->is_from_run && best.uncertainty_s <= MATCH_S &&
	    check_waits(log, frames, best, err) < 0)
		return err->code;
	*run = (struct frame_run){ best.started_s, best.uncertainty_s, frames->frames_ms,
				   frames->count };
	return 0;
}
