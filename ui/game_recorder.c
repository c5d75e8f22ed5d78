#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"

#include <poll.h>
#include <stdlib.h>

/* A file's mtime comes from a coarser clock: on FAT, one of 2 s. */
#define MTIME_SLACK_S 2

/* A request to the worker, and what it found. */
struct game_job {
	enum game_request request;
	struct process_sample target;
	double since_unix_s; /* GAME_ENDED: an older recording is another game's */
	struct detached_recorder *recorder;
	struct catalog_entry last_game; /* if it `has_game` */
	struct error err;
};

static void find_recorder(struct game_job *job, const struct catalog *catalog)
{
	struct arena *arena = arena_new();

	for (size_t i = 0; i < catalog->count && !job->recorder; i++) {
		if (catalog->entries[i].is_being_written)
			job->recorder =
				detached_find_writer(catalog_path(arena, catalog->entries[i].name));
	}
	arena_free(arena);
}

static void find_last_game(struct game_job *job, struct catalog *catalog)
{
	const struct catalog_entry *entry = catalog_last_game(catalog);

	if (!entry || (double)entry->mtime_ns / NS_PER_S < job->since_unix_s)
		return;
	if (catalog_mark_shown(entry) || job->request == GAME_ENDED)
		job->last_game = *entry;
}

static void run_job(void *argument)
{
	struct game_job *job = argument;

	if (job->request == GAME_ATTACH) {
		job->recorder = detached_start(&job->target, &job->err);
		return;
	}

	struct catalog *catalog = catalog_open(NULL);

	if (catalog && job->request == GAME_AT_LAUNCH)
		find_recorder(job, catalog);
	if (catalog && !job->recorder)
		find_last_game(job, catalog);
	if (catalog && job->request == GAME_ENDED)
		job->err = catalog->record_failure;
	catalog_free(catalog);
}

static void free_job(void *argument)
{
	struct game_job *job = argument;

	detached_free(job->recorder);
	free(job);
}

static void drop_job(struct game_recorder *games)
{
	task_drop(games->task, free_job);
	games->task = NULL;
}

void game_recorder_dismiss(struct game_recorder *games)
{
	games->notice[0] = games->verdict_name[0] = '\0';
}

static void set_notice(struct game_recorder *games, enum style style, const char *text)
{
	game_recorder_dismiss(games);
	games->notice_style = style;
	text_copy(games->notice, sizeof(games->notice), text);
}

static void show_failure(struct game_recorder *games, const char *title, const char *cause)
{
	set_notice(games, STYLE_WARNING, title);
	text_append(games->notice, sizeof(games->notice), ": %s.", cause);
}

static void show_recorder(struct game_recorder *games)
{
	set_notice(games, STYLE_GOOD, "");
	text_append(games->notice, sizeof(games->notice),
		    "Recording %s (%d) until it ends, even if you quit ssdtop. To stop sooner, "
		    "press Shift-A.",
		    games->recorder->game_name, games->recorder->game_pid);
}

static void show_verdict(struct game_recorder *games, const struct catalog_entry *entry)
{
	struct arena *arena = arena_new();

	set_notice(games, entry->stutter_counts[STUTTER_DRIVE] ? STYLE_WARNING : STYLE_GOOD,
		   arena_printf(arena, "Last game, %s (v replays it): %s",
				format_date(entry->started_unix_s).text,
				catalog_format_verdict(arena, entry)));
	text_copy(games->verdict_name, sizeof(games->verdict_name), entry->name);
	arena_free(arena);
}

void game_recorder_attach(struct game_recorder *games, const struct process_sample *process)
{
	if (games->recorder) {
		show_recorder(games);
	} else if (games->request != GAME_ATTACH) {
		drop_job(games);
		games->request = GAME_ATTACH;
		games->target = *process;
	}
}

void game_recorder_stop(struct game_recorder *games)
{
	struct error err;

	games->is_stopping = detached_stop(games->recorder, &err) == 0;
	if (games->is_stopping)
		set_notice(games, STYLE_GOOD, "Stopping the recording…");
	else
		show_failure(games, "Still recording", err.text);
}

void game_recorder_close(struct game_recorder *games, FILE *out)
{
	const struct detached_recorder *recorder = games->recorder;

	if (recorder && !games->is_stopping) {
		fputs("Recording ", out);
		text_print(out, recorder->game_name, 0);
		fprintf(out, " until it ends; 'kill %d' stops that sooner.\n", recorder->pid);
	}
	drop_job(games);
	detached_free(games->recorder);
	games->recorder = NULL;
}

static void start_job(struct game_recorder *games)
{
	struct game_job *job = games->job = xcalloc(1, sizeof(*job));

	job->request = games->request;
	job->target = games->target;
	job->since_unix_s = job->request == GAME_ENDED ? games->attached_unix_s - MTIME_SLACK_S : 0;
	games->task = task_start(run_job, job);
	if (games->task)
		return;
	if (job->request != GAME_AT_LAUNCH)
		show_failure(games, "Cannot start a thread", "raise 'ulimit -u'");
	games->request = GAME_NO_REQUEST;
	free_job(job);
}

int game_recorder_poll_fd(struct game_recorder *games)
{
	if (games->request && !games->task)
		start_job(games);
	return games->task ? task_fd(games->task) : games->recorder ? games->recorder->pid_fd : -1;
}

static void finish_job(struct game_recorder *games)
{
	struct game_job *job = games->job;

	if (job->recorder) {
		games->recorder = job->recorder;
		games->attached_unix_s = clock_unix_s();
		job->recorder = NULL;
		show_recorder(games);
	} else if (job->err.code) {
		show_failure(games, "Not recording", job->err.text);
	} else if (job->last_game.has_game) {
		show_verdict(games, &job->last_game);
	} else if (job->request == GAME_ENDED) {
		set_notice(games, STYLE_WARNING, "The recording has ended without a verdict.");
	}
	games->request = GAME_NO_REQUEST;
	drop_job(games);
}

static void reap_recorder(struct game_recorder *games)
{
	struct error err;

	if (detached_reap(games->recorder, &err) < 0)
		show_failure(games, "Not recording", err.text);
	else
		games->request = GAME_ENDED;
	detached_free(games->recorder);
	games->recorder = NULL;
	games->is_stopping = false;
}

void game_recorder_update(struct game_recorder *games)
{
	if (games->task && task_wait(games->task, 0))
		finish_job(games);
	if (games->recorder &&
	    poll(&(struct pollfd){ games->recorder->pid_fd, POLLIN, 0 }, 1, 0) > 0)
		reap_recorder(games);
}
