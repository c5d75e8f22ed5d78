#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/document/format.h"
#include "ssdtop/history/summary.h"
#include "ssdtop/record/frame_log.h"
#include "ssdtop/record/recordings_dir.h"
#include "ssdtop/ui/screen.h"

#include <unistd.h>

static struct screen_options screen;
static bool as_json, as_summary;
static const char *frames_path;

static const struct option_spec options[] = {
	{ "frames", "LOG", "judge the stutters in this MangoHud log", .text = &frames_path },
	{ "summary", .flag = &as_summary, .help = "print the summary, as without a terminal" },
	{ "json", .flag = &as_json, .help = "print the summary and every event as JSON" },
	{ "no-color", .flag = &screen.no_color, .help = "use no colours (NO_COLOR does the same)" },
	{ "no-mouse", .flag = &screen.no_mouse, .help = "leave the mouse to the terminal" },
	{ 0 },
};

static void print_json(const struct recording *recording, const struct summary *summary)
{
	json_object *document = json_document();

	json_add_bool(document, "complete", !recording_error(recording));
	json_add_text(document, "flaw", recording_error(recording));
	json_add_real(document, "interval_s", summary->interval_s, 6);
	summary_add_json(document, summary);
	json_print_indented(stdout, document);
}

static void print_text(const struct recording *recording, const struct summary *summary)
{
	const char *board = recording_machine(recording)->board_name;

	printf("Recorded %s%s", format_date(recording_header(recording)->started_unix_s).text,
	       board ? " on " : "");
	text_print(stdout, board ?: "", 0);
	puts(".");
	summary_print(stdout, summary);
}

static int print_summary(struct recording *recording, struct error *err)
{
	const struct sample *sample;
	struct summary summary;
	int status;

	summary_start(&summary, recording_header(recording)->interval_s, SUMMARY_MAX_EVENTS);
	while ((status = recording_next(recording, &sample, err)) > 0)
		summary_add(&summary, recording_machine(recording), sample);
	status = status ?: recording_add_frames(recording, summary.game_log, err);
	summary_judge_game(&summary);
	if (status == 0 && recording_error(recording))
		fprintf(stderr, "ssdtop: the recording stops after %s: %s\n",
			format_duration(summary.duration_s).text, recording_error(recording));
	if (status == 0)
		(as_json ? print_json : print_text)(recording, &summary);
	summary_release(&summary);
	return status;
}

/* The screen reads parts of the file again, and needs at least one sample. */
static bool can_be_shown(const struct recording *recording)
{
	struct recording *copy = recording_copy(recording);
	const struct sample *sample;
	struct error err;
	bool has_sample = copy && recording_next(copy, &sample, &err) > 0;

	if (!copy)
		fputs("ssdtop: a pipe gives only the summary; name a file to see it all\n", stderr);
	recording_close(copy);
	if (!has_sample || screen_is_possible(&err))
		return has_sample;
	command_failed(&err);
	return false;
}

static int replay(struct arena *arena, const char *path, struct error *err)
{
	struct frame_log frames;
	const char *warning = NULL;

	if (frames_path && frame_log_read(arena, frames_path, &frames, &warning, err) < 0)
		return err->code;
	if (warning)
		command_warn(warning);
	screen.no_color |= command_color_is_forbidden();
	screen.recording = recording_open(path, err);
	if (!screen.recording)
		return err->code;
	if (frames_path)
		recording_use_frames(screen.recording, &frames);

	bool wants_screen =
		!as_json && !as_summary && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
	int failure = wants_screen && can_be_shown(screen.recording)
			      ? screen_run(&screen, err)
			      : print_summary(screen.recording, err);

	recording_close(screen.recording);
	return failure;
}

static int run(int argument_count, char **arguments)
{
	struct arena *arena = arena_new();
	struct error err;
	const char *path = argument_count ? arguments[0] : recordings_latest(arena, &err);
	bool failed = !path || replay(arena, path, &err) < 0;

	arena_free(arena);
	return failed ? command_failed(&err) : STATUS_DONE;
}

const struct command replay_command = {
	.name = "replay",
	.arguments = "[FILE]",
	.summary = "Show the latest recording, or FILE, in the screen",
	.max_arguments = 1,
	.options = options,
	.run = run,
};
