/* Puts one stutter down to a drive, clears the drives of it, or leaves it unknown.
 * man/ssdtop.1 states the rules. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

/* Shares of the time by which the frame was late. */
#define CAUSE_SHARE 0.4
#define STREAMER_SHARE 0.75 /* its waits may overlap any frame by chance */
#define DOUBT_SHARE 0.2
#define MAX_UNCERTAINTY_S 0.05
#define USUAL_HOLD_S 0.25
#define SAME_END_S 0.03
#define MIN_LISTED_WAIT_MS 35 /* a wait of MIN_STUTTER_MS may read this short */
#define MIN_LOCK_MS 30        /* longer than a frame's usual sleep */

struct evidence {
	double main_s;                  /* that the main thread waited for drives */
	double held_s[SPAN_KIND_COUNT]; /* by holds and gaps */
	bool is_usual[SPAN_KIND_COUNT]; /* the hold lasts far beyond the frame, so it is no cause */
	const struct thread_span *main, *other; /* the wait of each that overlaps the most */
	double other_s;
	const struct thread_span *ends_with_it; /* another thread's wait that covers enough of it */
};

static double overlap_s(const struct stutter_case *frame, double from_s, double until_s)
{
	return fmax(fmin(until_s, frame->until_s + frame->uncertainty_s) -
			    fmax(from_s, frame->from_s - frame->uncertainty_s),
		    0);
}

static double waited_s(const struct stutter_case *frame, const struct thread_span *span)
{
	double share = isnan(span->waited_ms) ? 1 : fmin(span->waited_ms / span->duration_ms, 1);
	double slack_s = span->slack_ms / 1000;

	return share *
	       fmin(overlap_s(frame, span->started_s - slack_s, span_until_s(span) + slack_s),
		    fmin(frame->until_s - frame->from_s, span->duration_ms / 1000));
}

static double late_s(const struct stutter_case *frame)
{
	return frame->until_s - frame->from_s - frame->usual_s;
}

/* After its wait, the frame still has to be drawn. */
static bool ends_with(const struct stutter_case *frame, double until_s, double slack_s)
{
	double margin_s = SAME_END_S + frame->uncertainty_s + slack_s;

	return until_s <= frame->until_s + margin_s &&
	       until_s >= frame->until_s - frame->usual_s - margin_s;
}

static bool starts_with(const struct stutter_case *frame, double from_s)
{
	return fabs(from_s - frame->from_s) <= SAME_END_S + frame->uncertainty_s + frame->usual_s;
}

static struct evidence gather(const struct stutter_case *frame)
{
	struct evidence found = { 0 };

	for (size_t i = 0; i < frame->span_count; i++) {
		const struct thread_span *span = frame->spans[i];
		double span_s = waited_s(frame, span);

		if (!(span_s > 0))
			continue;
		if (!span_is_drive_wait(span->kind)) {
			found.held_s[span->kind] += span_s;
			found.is_usual[span->kind] |=
				span->duration_ms / 1000 > late_s(frame) + USUAL_HOLD_S;
		} else if (span->is_main) {
			found.main_s = fmin(found.main_s + span_s, frame->until_s - frame->from_s);
			if (!found.main || span_s > waited_s(frame, found.main))
				found.main = span;
		} else {
			if (span_s > found.other_s)
				found.other = span;
			found.other_s = fmax(found.other_s, span_s);
			if (span_s >= CAUSE_SHARE * late_s(frame) &&
			    ends_with(frame, span_until_s(span), span->slack_ms / 1000) &&
			    (!found.ends_with_it || found.ends_with_it->is_streaming))
				found.ends_with_it = span;
		}
	}
	return found;
}

/* A wait names a drive, or a group of them that has no events of its own. */
static bool concerns(const struct game_log *log, const struct slow_period *period,
		     const char *device)
{
	if (device && name_list_has(log->drives, device))
		return text_equal(period->device, device);
	return !log->has_game || name_list_has(log->drives, period->device) ||
	       text_equal(period->device, device);
}

/* A stall comes before a spike. NULL if the drive was at its usual speed. */
static const struct slow_period *find_period(const struct game_log *log,
					     const struct stutter_case *frame, const char *device)
{
	const struct slow_period *best = NULL;

	for (size_t i = 0; i < log->period_count; i++) {
		const struct slow_period *period = &log->periods[i];

		if (period->from_s < frame->until_s && period->until_s > frame->from_s &&
		    overlap_s(frame, period->from_s, period->until_s) >=
			    DOUBT_SHARE * late_s(frame) &&
		    concerns(log, period, device) && (!best || period->is_stall > best->is_stall))
			best = period;
	}
	return best;
}

static struct short_text format_wait(double seconds)
{
	return format_latency(round(seconds * 1000) * 1000);
}

static const char *describe_wait(struct arena *arena, const struct thread_span *span,
				 double seconds)
{
	const char *thread =
		span->is_main   ? "the main thread"
		: *span->thread ? arena_printf(arena, "thread %d (%s)", span->tid, span->thread)
				: arena_printf(arena, "thread %d", span->tid);
	const char *what = span->kind == SPAN_FAULT   ? "page faults"
			   : span->kind == SPAN_WRITE ? "writes"
						      : "reads";

	return arena_printf(arena, "%s waited %s for %s", thread, format_wait(seconds).text, what);
}

static void blame(struct arena *arena, const struct game_log *log, const struct slow_period *period,
		  const char *device, const char *evidence, struct stutter *stutter)
{
	bool has_stalled = period && period->is_stall;

	stutter->cause = STUTTER_DRIVE;
	stutter->device = arena_strdup(arena, has_stalled ? period->device : device);
	stutter->has_stalled = has_stalled;
	stutter->drive_cause = period ? period->cause : CAUSE_NONE;
	if (has_stalled && !period->cause && period->follows_discard &&
	    game_log_stalls_follow_discards(log, period->device))
		stutter->drive_cause = CAUSE_TRIM;
	stutter->mount_discards = period && period->mount_discards;
	stutter->evidence = arena_printf(arena, "%s%s", evidence,
					 has_stalled ? ", and the drive stalled"
					 : period    ? ", and the drive was slower than usual"
						     : "");
}

static void blame_wait(struct arena *arena, const struct game_log *log,
		       const struct stutter_case *frame, const struct thread_span *span,
		       const char *evidence, struct stutter *stutter)
{
	const struct slow_period *period =
		find_period(log, frame, *span->device ? span->device : NULL);

	stutter->was_writing = span->kind == SPAN_WRITE;
	if (*span->device || (period && period->is_stall))
		blame(arena, log, period, span->device, evidence, stutter);
	else
		stutter->evidence =
			arena_printf(arena, "%s, but no drive was seen to serve them", evidence);
}

/* SPAN_KIND_COUNT if none held it for long. */
static enum span_kind longest_hold(const struct stutter_case *frame, const struct evidence *found)
{
	enum span_kind longest = SPAN_CPU;

	for (enum span_kind kind = SPAN_CPU; kind <= SPAN_KERNEL; kind++)
		longest = found->held_s[kind] > found->held_s[longest] ? kind : longest;
	return found->held_s[longest] >= DOUBT_SHARE * late_s(frame) ? longest : SPAN_KIND_COUNT;
}

static const char *describe_hold(enum span_kind kind)
{
	switch (kind) {
	case SPAN_CPU:
		return "the main thread was computing";
	case SPAN_TIMER:
		return "the main thread was asleep on a timer";
	case SPAN_LOCK:
		return "the main thread was waiting, but no thread for a drive";
	case SPAN_KERNEL:
		return "the main thread was waiting in the kernel, but no thread for a drive";
	default:
		return "no thread waited for a drive";
	}
}

/* Why the drives cannot be cleared, or NULL. */
static const char *find_doubt(struct arena *arena, const struct game_log *log,
			      const struct stutter_case *frame, const struct evidence *found)
{
	const struct slow_period *period = find_period(log, frame, NULL);
	double doubt_s = DOUBT_SHARE * late_s(frame);

	if (found->other && found->other_s >= doubt_s)
		return arena_printf(arena, "%s, but the frame need not have waited for it",
				    describe_wait(arena, found->other, found->other_s));
	if (found->held_s[SPAN_UNWATCHED] >= doubt_s)
		return log->has_game ? "the game's threads could not be watched at the time"
				     : "the drives were in use, and no game's threads were watched";
	if (found->held_s[SPAN_UNSEEN_READS] >= doubt_s)
		return "the game may have waited for a drive, in a way that could not be seen";
	if (period && period->is_stall)
		return arena_printf(arena, "%s stalled, but no thread was seen to wait for it",
				    period->device);
	return NULL;
}

/* Where the threads were not seen, only a stall of the frame's own start and end is evidence. */
static bool blame_matching_stall(struct arena *arena, const struct game_log *log,
				 const struct stutter_case *frame, struct stutter *stutter)
{
	const struct slow_period *period = find_period(log, frame, NULL);

	if (!period || !period->is_stall || !starts_with(frame, period->from_s) ||
	    !ends_with(frame, period->until_s, 0))
		return false;
	blame(arena, log, period, NULL, "", stutter);
	stutter->evidence = "the drive stalled from its start to its end; no thread was watched";
	return true;
}

void judge_frame(struct arena *arena, const struct game_log *log, const struct stutter_case *frame,
		 struct stutter *stutter)
{
	struct evidence found = gather(frame);
	enum span_kind hold = longest_hold(frame, &found);
	const struct thread_span *other = found.ends_with_it;
	const char *doubt = find_doubt(arena, log, frame, &found);
	bool is_busy_elsewhere = (hold == SPAN_CPU || hold == SPAN_TIMER) && !found.is_usual[hold];

	if (frame->uncertainty_s > MAX_UNCERTAINTY_S) {
		bool is_clear = !doubt && !found.main;

		stutter->cause = is_clear ? STUTTER_NOT_DRIVE : STUTTER_UNKNOWN;
		stutter->evidence = is_clear ? describe_hold(SPAN_KIND_COUNT)
					     : "the log's time is not exact, and a drive was "
					       "waited for at about that time";
	} else if (found.main && found.main_s >= CAUSE_SHARE * late_s(frame)) {
		blame_wait(arena, log, frame, found.main,
			   describe_wait(arena, found.main, found.main_s), stutter);
	} else if (found.main && found.main_s >= DOUBT_SHARE * late_s(frame)) {
		stutter->evidence = arena_printf(arena, "%s, which is only a part of it",
						 describe_wait(arena, found.main, found.main_s));
	} else if (other && !is_busy_elsewhere &&
		   (!other->is_streaming ||
		    (starts_with(frame, other->started_s) &&
		     waited_s(frame, other) >= STREAMER_SHARE * late_s(frame)))) {
		blame_wait(arena, log, frame, other,
			   arena_printf(arena, "%s, until the frame came",
					describe_wait(arena, other, waited_s(frame, other))),
			   stutter);
	} else if (is_busy_elsewhere &&
		   /* It may have been polling for that thread's result. */
		   !(other && !other->is_streaming && starts_with(frame, other->started_s))) {
		stutter->cause = STUTTER_NOT_DRIVE;
		stutter->evidence = describe_hold(hold);
	} else if (!doubt) {
		stutter->cause = STUTTER_NOT_DRIVE;
		stutter->evidence =
			log->has_game ? describe_hold(hold) : "the drives were all but idle";
	} else if (!found.held_s[SPAN_UNWATCHED] ||
		   !blame_matching_stall(arena, log, frame, stutter)) {
		stutter->evidence = doubt;
	}
}

/* The main thread was blocked for as long as another waited for a drive, and woke with it. */
static bool judge_lock(struct arena *arena, const struct game_log *log,
		       const struct thread_span *lock, struct stutter_case *around,
		       struct stutter *stutter)
{
	const struct thread_span *wait = gather(around).ends_with_it;

	if (!wait || (wait->is_streaming && !starts_with(around, wait->started_s)) ||
	    wait->is_loading || lock->waited_ms < MIN_LOCK_MS ||
	    waited_s(around, wait) * 1000 < 0.6 * lock->waited_ms)
		return false;
	if (starts_with(around, wait->started_s) || wait->started_s > around->from_s)
		around->from_s = wait->started_s;
	around->until_s = span_until_s(wait);
	if (late_s(around) * 1000 < MIN_LISTED_WAIT_MS)
		return false;
	blame_wait(arena, log, around, wait,
		   arena_printf(arena, "the main thread was blocked while %s",
				describe_wait(arena, wait, waited_s(around, wait))),
		   stutter);
	return true;
}

bool judge_span(struct arena *arena, const struct game_log *log, const struct thread_span *span,
		struct stutter_case *around, struct stutter *stutter)
{
	if (span->kind == SPAN_LOCK)
		return judge_lock(arena, log, span, around, stutter);
	if (!span_is_drive_wait(span->kind) || span->is_loading ||
	    span->duration_ms < MIN_LISTED_WAIT_MS ||
	    span->waited_ms < CAUSE_SHARE * span->duration_ms)
		return false;
	blame_wait(arena, log, around, span, describe_wait(arena, span, span->waited_ms / 1000),
		   stutter);
	return true;
}
