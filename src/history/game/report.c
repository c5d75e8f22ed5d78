/* Lists a game's stutters, and sums up those that repeat. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <stdlib.h>

#define MAX_STUTTERS 20000 /* that are listed; the rest are only counted */
#define MAX_NEARBY_SPANS 256
#define MAX_SLACK_S 0.1
#define MIN_REPEATS 3
#define PERIOD_TOLERANCE 0.15
#define FRAME_BINS_PER_MS 10
#define FRAME_BINS 10000

/* Walks the spans along with the stutters, both in order of time. */
struct sweep {
	struct arena *arena;
	const struct game_log *log;
	struct game_report *report;
	struct span_array spans;
	size_t next;
	const struct thread_span *nearby[MAX_NEARBY_SPANS];
	size_t nearby_count;
};

static struct stutter_case case_at(struct sweep *sweep, double from_s, double until_s,
				   double uncertainty_s)
{
	double margin_s = uncertainty_s + MAX_SLACK_S;
	size_t kept = 0;

	for (size_t i = 0; i < sweep->nearby_count; i++) {
		if (span_until_s(sweep->nearby[i]) > from_s - margin_s)
			sweep->nearby[kept++] = sweep->nearby[i];
	}
	for (; sweep->next < sweep->spans.count; sweep->next++) {
		const struct thread_span *span = &sweep->spans.items[sweep->next];

		if (span->started_s >= until_s + margin_s || kept == MAX_NEARBY_SPANS)
			break;
		if (span_until_s(span) > from_s - margin_s)
			sweep->nearby[kept++] = span;
	}
	sweep->nearby_count = kept;
	return (struct stutter_case){ from_s, until_s, 0, uncertainty_s, sweep->nearby, kept };
}

static void add_stutter(struct sweep *sweep, const struct stutter_case *judged,
			struct stutter stutter)
{
	struct game_report *report = sweep->report;
	struct clock_mark start = game_log_moment(sweep->log, CLOCK_OF_GAME, judged->from_s);

	stutter.started_s = start.time_s;
	stutter.started_unix_s = start.unix_s;
	stutter.duration_ms = (judged->until_s - judged->from_s) * 1000;
	report->counts[stutter.cause]++;
	*ARENA_PUSH(sweep->arena, report->stutters, report->stutter_count) = stutter;
}

static void judge_block(struct sweep *sweep, const struct frame_block *block)
{
	const struct game_log *log = sweep->log;
	double until_s = block->from_s;

	for (size_t i = block->first; i < block->first + block->count; i++) {
		double from_s = until_s,
		       usual_ms = frames_usual_ms(log->frames_ms, log->frame_count, i);

		until_s += log->frames_ms[i] / 1000.0;
		if (isnan(usual_ms))
			continue;
		if (sweep->report->stutter_count == MAX_STUTTERS) {
			sweep->report->counts[STUTTER_UNKNOWN]++;
			continue;
		}

		struct stutter_case frame = case_at(sweep, from_s, until_s, block->uncertainty_s);
		struct stutter stutter = { .is_frame = true };

		frame.usual_s = usual_ms / 1000;
		judge_frame(sweep->arena, log, &frame, &stutter);
		add_stutter(sweep, &frame, stutter);
	}
}

static bool has_frame_at(const struct game_log *log, double game_s)
{
	float frame_ms;

	game_log_read_frames(log, game_log_moment(log, CLOCK_OF_GAME, game_s).time_s, 0.1,
			     &frame_ms, 1);
	return !isnan(frame_ms);
}

/* Another thread's wait, in which the main thread showed no sign of a frame loop either. */
static bool may_hold_frame(struct sweep *sweep, const struct thread_span *wait)
{
	if (wait->is_streaming || wait->is_loading || wait->waited_ms < MIN_STUTTER_MS)
		return false;

	double middle_s = wait->started_s + wait->duration_ms / 2000;
	struct stutter_case around = case_at(sweep, wait->started_s, middle_s, 0);

	for (size_t i = 0; i < around.span_count; i++) {
		const struct thread_span *span = around.spans[i];

		if (span->is_main && span->waited_ms >= MIN_STUTTER_MS &&
		    span->started_s < middle_s && span_until_s(span) > middle_s)
			return true;
	}
	return false;
}

static void judge_waits(struct sweep *sweep)
{
	struct game_report *report = sweep->report;

	for (size_t i = 0; i < sweep->spans.count; i++) {
		const struct thread_span *span = &sweep->spans.items[i];

		if (span->kind == SPAN_UNWATCHED && sweep->log->has_game)
			report->unwatched_s += span->duration_ms / 1000;
		if (span_is_drive_wait(span->kind) && !span->is_main)
			report->other_wait_count += may_hold_frame(sweep, span);
		if (!span->is_main || report->stutter_count == MAX_STUTTERS)
			continue;
		if (span->is_loading)
			report->loading_s += span->duration_ms / 1000;

		struct stutter_case around = case_at(sweep, span->started_s, span_until_s(span), 0);
		struct stutter stutter = { 0 };

		if (!judge_span(sweep->arena, sweep->log, span, &around, &stutter))
			continue;
		if (!report->frame_count)
			add_stutter(sweep, &around, stutter);
		else if (!has_frame_at(sweep->log, around.from_s))
			report->unlogged_wait_count++;
	}
}

static double median_frame_ms(const struct game_log *log)
{
	size_t *counts = xcalloc(FRAME_BINS + 1, sizeof(*counts)), bin = 0;

	for (size_t i = 0; i < log->frame_count; i++)
		counts[(size_t)fminf(roundf(log->frames_ms[i] * FRAME_BINS_PER_MS), FRAME_BINS)]++;
	for (size_t below = counts[0]; 2 * below < log->frame_count;)
		below += counts[++bin];
	free(counts);
	return log->frame_count ? (double)bin / FRAME_BINS_PER_MS : NAN;
}

/* Repeats */

/* By why the drive was slow. */
static const struct remedy {
	const char *when, *advice;
} remedies[CAUSE_COUNT] = {
	[CAUSE_NONE] = { NULL, "check the drive's health, and look for newer firmware" },
	[CAUSE_TRIM] = { "after a TRIM", "run fstrim at a time when you do not play" },
	[CAUSE_FLUSH] = { "as the drive flushed its cache",
			  "close programs that save often while you play" },
	[CAUSE_WRITEBACK] = { "while RAM was being written out",
			      "pause downloads and copies while you play" },
	[CAUSE_OTHER_PROCESS] = { "while another program loaded the drive",
				  "pause downloads, copies and indexing while you play" },
	[CAUSE_HEAT] = { "while the drive was hot", "give the drive a heatsink or more air" },
	[CAUSE_WAKE_UP] = { "as the drive woke up", "turn the drive's power saving off" },
	[CAUSE_REBUILD] = { "during an array's rebuild or check",
			    "let that finish before you play" },
	[CAUSE_LINK] = { "while its link was full or slow",
			 "run 'ssdtop check' to see what limits the link" },
};

const char *stutter_circumstance(const struct stutter *stutter)
{
	return remedies[stutter->drive_cause].when;
}

static bool are_alike(const struct stutter *a, const struct stutter *b)
{
	return a->cause == STUTTER_DRIVE && b->cause == STUTTER_DRIVE &&
	       text_equal(a->device, b->device) && a->drive_cause == b->drive_cause &&
	       (a->drive_cause ||
		(a->has_stalled == b->has_stalled && a->was_writing == b->was_writing));
}

/* ", every 4 s" if most gaps between the stutters like `first` are about the same, or else "".
 * Those less than `burst_s` apart count as one. */
static const char *format_period(struct arena *arena, const struct game_report *report,
				 const struct stutter *first, double burst_s)
{
	double *gaps_s = NULL, burst_from_s = first->started_s, last_s = first->started_s;
	size_t count = 0, regular_count = 0;
	bool has_bursts = false;

	for (const struct stutter *next = first + 1;
	     next < report->stutters + report->stutter_count; next++) {
		if (!are_alike(first, next))
			continue;
		if (next->started_s - last_s >= burst_s) {
			*ARENA_PUSH(arena, gaps_s, count) = next->started_s - burst_from_s;
			burst_from_s = next->started_s;
		}
		has_bursts |= next->started_s - last_s < burst_s;
		last_s = next->started_s;
	}
	if (count < MIN_REPEATS - 1)
		return "";
	qsort(gaps_s, count, sizeof(*gaps_s), compare_doubles);

	double median_s = gaps_s[count / 2], step_s = median_s < 3 ? 0.1 : 1;

	for (size_t i = 0; i < count; i++)
		regular_count += fabs(gaps_s[i] - median_s) <= PERIOD_TOLERANCE * median_s;
	return 4 * regular_count < 3 * count
		       ? ""
		       : arena_printf(arena, ", %severy %s", has_bursts ? "in bursts " : "",
				      format_duration(round(median_s / step_s) * step_s).text);
}

/* The first of the most numerous kind. */
static const struct stutter *most_repeated(const struct game_report *report, size_t *most)
{
	const struct stutter *best = NULL;
	bool *is_counted = xcalloc(report->stutter_count + 1, sizeof(*is_counted));

	*most = 0;
	for (size_t first = 0; first < report->stutter_count; first++) {
		size_t count = 0;

		if (is_counted[first] || report->stutters[first].cause != STUTTER_DRIVE)
			continue;
		for (size_t i = first; i < report->stutter_count; i++) {
			bool is_alike = are_alike(&report->stutters[first], &report->stutters[i]);

			is_counted[i] |= is_alike;
			count += is_alike;
		}
		if (count > *most) {
			*most = count;
			best = &report->stutters[first];
		}
	}
	free(is_counted);
	return best;
}

static void sum_up_repeats(struct arena *arena, struct game_report *report)
{
	size_t count;
	const struct stutter *first = most_repeated(report, &count);

	if (count < MIN_REPEATS)
		return;

	const struct remedy *remedy = &remedies[first->drive_cause];
	const char *every = format_period(arena, report, first, PAUSE_GROUP_GAP_S);

	if (!*every)
		every = format_period(arena, report, first, 0);
	report->repeats = arena_printf(arena, "%zu times%s, each %s", count, every,
				       remedy->when         ? remedy->when
				       : first->has_stalled ? "as the drive stalled"
							    : "with no stall of the drive");
	if (first->drive_cause == CAUSE_TRIM && first->mount_discards)
		report->advice = "mount without `discard`";
	else if (first->drive_cause || first->has_stalled)
		report->advice = remedy->advice;
	else if (first->was_writing)
		report->advice = "have the game save less often, or to a faster drive";
	else
		report->advice = "lower the game's texture settings, or move it to a faster drive";
}

/* A launcher comes before the game, and may have run for longer. */
static const char *choose_name(const struct game_log *log)
{
	double longest_s = 0;

	for (size_t i = 0; i < log->name_count; i++)
		longest_s = fmax(longest_s, log->names[i].seconds);
	for (size_t i = log->name_count; i-- > 0;) {
		if (log->names[i].seconds >= longest_s / 3)
			return log->names[i].text;
	}
	return NULL;
}

const struct game_report *game_log_report(struct arena *arena, const struct game_log *log)
{
	if (!log->has_game && !log->frame_count)
		return NULL;

	struct game_report *report = arena_alloc(arena, sizeof(*report));
	struct arena *scratch = arena_new();
	struct sweep sweep = { arena, log, report, .spans = game_log_spans(scratch, log) };

	*report = (struct game_report){ .name = arena_strdup(arena, choose_name(log)),
					.duration_s = log->until_s - log->from_s,
					.frame_count = log->frame_count,
					.usual_frame_ms = median_frame_ms(log) };
	for (size_t i = 0; i < log->drives.count; i++)
		name_list_add(arena, &report->drives, log->drives.names[i]);
	judge_waits(&sweep);
	sweep.next = sweep.nearby_count = 0;
	for (size_t i = 0; i < log->block_count; i++) {
		report->frames_s += log->blocks[i].until_s - log->blocks[i].from_s;
		if (log->blocks[i].max_ms >= MIN_STUTTER_MS)
			judge_block(&sweep, &log->blocks[i]);
	}
	for (size_t i = 0; i < report->stutter_count; i++) {
		const struct stutter *stutter = &report->stutters[i];

		if (stutter->cause == STUTTER_DRIVE &&
		    (!report->worst || stutter->duration_ms > report->worst->duration_ms))
			report->worst = stutter;
	}
	sum_up_repeats(arena, report);
	arena_free(scratch);
	return report;
}
