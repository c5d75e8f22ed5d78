/* A game's verdict and its stutters as sentences, and as JSON. */
#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"
#include "ssdtop/topology/format.h"

#include <sys/param.h>

#define MAX_PRINTED_STUTTERS 20
#define MIN_LOGGED_SHARE 0.8
#define MIN_NOTED_S 1.0

static const char *const cause_names[STUTTER_CAUSE_COUNT] = {
	[STUTTER_DRIVE] = "drive", [STUTTER_NOT_DRIVE] = "not-drive"
};

static struct short_text format_ms(double ms)
{
	return format_latency(round(ms) * 1000);
}

struct short_text format_play_time(double seconds)
{
	double step_s = seconds >= 120 ? 60 : seconds >= 1 ? 1 : 0.01;

	return format_duration(round(seconds / step_s) * step_s);
}

static const char *format_times(struct arena *arena, size_t count)
{
	return count == 1 ? "once" : arena_printf(arena, "%zu times", count);
}

/* "nvme1n1; the worst 180 ms, just after a TRIM" */
static const char *format_worst(struct arena *arena, const struct game_report *report)
{
	const struct stutter *worst = report->worst;
	const char *when = stutter_circumstance(worst), *devices = "";
	struct name_list names = { 0 };

	for (size_t i = 0; i < report->stutter_count && names.count < MAX_GAME_DRIVES; i++) {
		if (report->stutters[i].cause == STUTTER_DRIVE)
			name_list_add(arena, &names, report->stutters[i].device);
	}
	for (size_t i = 0; i < names.count; i++)
		devices = format_join(arena, devices, ", ", names.names[i]);
	return arena_printf(arena, "%s; %s%s%s%s", devices,
			    report->counts[STUTTER_DRIVE] > 1 ? "the worst " : "",
			    format_ms(worst->duration_ms).text,
			    !when                              ? ""
			    : worst->drive_cause == CAUSE_TRIM ? ", just "
							       : ", ",
			    when ?: "");
}

static const char *format_stutters(struct arena *arena, const struct game_report *report)
{
	size_t guilty = report->counts[STUTTER_DRIVE], cleared = report->counts[STUTTER_NOT_DRIVE];
	size_t unknown = report->counts[STUTTER_UNKNOWN], total = guilty + cleared + unknown;
	const char *text = arena_printf(arena, "%zu stutter%s.", total, total > 1 ? "s" : "");

	if (!total)
		return "no stutter.";
	if (cleared == total)
		return arena_printf(arena, "%s %s the drive.", text,
				    total > 1 ? "None was" : "It was not");
	if (guilty)
		text = arena_printf(arena, "%s %s the drive (%s).", text,
				    total == 1 ? "It was"
					       : arena_printf(arena, "%zu %s", guilty,
							      guilty > 1 ? "were" : "was"),
				    format_worst(arena, report));
	if (cleared)
		text = arena_printf(arena, "%s %zu %s not%s.", text, cleared,
				    cleared > 1 ? "were" : "was", guilty ? "" : " the drive");
	if (unknown)
		text = arena_printf(arena, "%s For %s the cause is unknown.", text,
				    total == 1 ? "it" : arena_printf(arena, "%zu", unknown));
	return text;
}

static const char *format_waits(struct arena *arena, const struct game_report *report)
{
	size_t guilty = report->counts[STUTTER_DRIVE], unknown = report->counts[STUTTER_UNKNOWN];
	const char *start = report->loading_s >= MIN_NOTED_S
				    ? arena_printf(arena, "after %s of loading, ",
						   format_play_time(report->loading_s).text)
				    : "";

	if (guilty)
		return arena_printf(arena, "%sit waited for the drive %s (%s).", start,
				    format_times(arena, guilty), format_worst(arena, report));
	if (unknown)
		return arena_printf(
			arena, "%sit waited for files %s, but no drive was seen to serve them.",
			start, format_times(arena, unknown));
	if (report->other_wait_count)
		return arena_printf(arena,
				    "%sother threads than its main one waited for a drive %s, "
				    "which may have held up frames.",
				    start, format_times(arena, report->other_wait_count));
	return arena_printf(arena, "%sits main thread was not seen to wait for a drive.", start);
}

const char *format_game_outcome(struct arena *arena, const struct game_report *report)
{
	if (report->frame_count)
		return format_stutters(arena, report);
	if (report->duration_s < SUMMARY_MIN_S)
		return "it was too short for a verdict.";
	return report->unwatched_s > report->duration_s / 2 && !report->stutter_count
		       ? "there is no verdict, as its threads could not be watched."
		       : format_waits(arena, report);
}

const char *format_game_verdict(struct arena *arena, const struct game_report *report)
{
	const char *text = arena_printf(arena, "%s, %s: %s", report->name ?: "The game",
					format_play_time(report->duration_s).text,
					format_game_outcome(arena, report));

	if (!report->frame_count)
		text = format_join(arena, text, " ",
				   "Without a frame log, other stutters could not be seen.");
	else if (report->frames_s < MIN_LOGGED_SHARE * report->duration_s ||
		 report->unlogged_wait_count)
		text = arena_printf(
			arena, "%s The frame log covers %s%s.", text,
			format_play_time(report->frames_s).text,
			report->unlogged_wait_count
				? arena_printf(arena, "; in the rest, it waited for a drive %s",
					       format_times(arena, report->unlogged_wait_count))
				: " of it");
	if (report->unwatched_s >= MIN_NOTED_S)
		text = arena_printf(arena, "%s Not watched for %s.", text,
				    format_play_time(report->unwatched_s).text);
	return text;
}

const char *format_game_repeats(struct arena *arena, const struct game_report *report)
{
	return report->repeats ? arena_printf(arena, "%s: %s.", report->repeats, report->advice)
			       : NULL;
}

const char *stutter_cause_label(enum stutter_cause cause)
{
	static const char *const labels[STUTTER_CAUSE_COUNT] = { [STUTTER_DRIVE] = "the drive",
								 [STUTTER_NOT_DRIVE] =
									 "not the drive",
								 [STUTTER_UNKNOWN] = "unknown" };

	return labels[cause];
}

const char *format_stutter(struct arena *arena, const struct stutter *stutter)
{
	const char *when = stutter_circumstance(stutter);
	const char *cause = stutter->cause == STUTTER_DRIVE       ? stutter->device
			    : stutter->cause == STUTTER_NOT_DRIVE ? "not the drive"
								  : "cause unknown";

	return arena_printf(arena, "%s%s, %s: %s%s%s", format_ms(stutter->duration_ms).text,
			    stutter->is_frame ? " frame" : " wait", cause, stutter->evidence,
			    when ? " " : "", when ?: "");
}

static void print_line(FILE *out, const char *text)
{
	text_print(out, text, 0);
	fputc('\n', out);
}

/* Where there are too many, the drive's come first. */
void game_print(FILE *out, const struct game_report *report)
{
	struct arena *arena = arena_new();
	size_t room[2] = { 0, MIN(report->counts[STUTTER_DRIVE], MAX_PRINTED_STUTTERS) };
	size_t left = report->counts[STUTTER_DRIVE] + report->counts[STUTTER_NOT_DRIVE] +
		      report->counts[STUTTER_UNKNOWN];

	room[0] = MAX_PRINTED_STUTTERS - room[1];
	print_line(out, format_game_verdict(arena, report));
	if (report->repeats)
		print_line(out, format_game_repeats(arena, report));
	for (size_t i = 0; i < report->stutter_count; i++) {
		const struct stutter *stutter = &report->stutters[i];
		size_t *places = &room[stutter->cause == STUTTER_DRIVE];

		if (!*places)
			continue;
		--*places;
		left--;
		print_line(out, arena_printf(arena, "  %s  %s",
					     format_clock(stutter->started_unix_s).text,
					     format_stutter(arena, stutter)));
	}
	if (left)
		fprintf(out, "  and %zu more\n", left);
	arena_free(arena);
}

static void add_stutter(json_object *object, const struct stutter *stutter)
{
	json_add_text(object, "kind", stutter->is_frame ? "frame" : "wait");
	json_add_real(object, "started_s", stutter->started_s, 3);
	json_add_real(object, "started_unix_s", stutter->started_unix_s, 3);
	json_add_real(object, "duration_ms", stutter->duration_ms, 1);
	json_add_text(object, "cause", cause_names[stutter->cause]);
	json_add_text(object, "device", stutter->device);
	json_add_text(object, "drive_cause", event_cause_name(stutter->drive_cause));
	json_add_text(object, "evidence", stutter->evidence);
}

void game_add_json(json_object *document, const struct game_report *report)
{
	if (!report) {
		json_add_null(document, "game");
		return;
	}

	struct arena *arena = arena_new();
	json_object *game = json_add_object(document, "game");

	json_add_text(game, "name", report->name);
	json_add_text(game, "text", format_game_verdict(arena, report));
	json_add_text(game, "advice", format_game_repeats(arena, report));

	json_object *drives = json_add_array(game, "drives");

	for (size_t i = 0; i < report->drives.count; i++)
		json_object_array_add(drives, json_text(report->drives.names[i]));
	json_add_known(game, "frames", report->frame_count);
	json_add_real(game, "frames_s", report->frame_count ? report->frames_s : NAN, 3);
	json_add_real(game, "median_frame_ms", report->usual_frame_ms, 1);
	json_add_real(game, "unwatched_s", report->unwatched_s, 3);

	json_object *stutters = json_add_array(game, "stutters");

	for (size_t i = 0; i < report->stutter_count; i++)
		add_stutter(json_push_object(stutters), &report->stutters[i]);
	arena_free(arena);
}
