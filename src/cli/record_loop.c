/* The loop of `record`: samples go to the files, and at the end into a summary. */
#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/task.h"
#include "ssdtop/catalog/catalog.h"
#include "ssdtop/document/format.h"
#include "ssdtop/history/summary.h"
#include "ssdtop/record/frame_log.h"
#include "ssdtop/record/iolog_writer.h"
#include "ssdtop/record/recordings_dir.h"
#include "ssdtop/store/user.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

#define FINISH_TIMEOUT_MS 5000
#define CATALOG_TIMEOUT_MS 3000 /* enough to read hours; else a listing does it */
#define MAX_LISTED_EVENTS 256   /* the file has them all */

struct record_loop {
	const struct record_job *job;
	struct arena *arena;
	struct monitor *monitor;
	struct summary summary;
	struct recorder *recorder;  /* NULL once it has failed */
	struct iolog_writer *iolog; /* the same */
	struct status_file *status; /* or NULL */
	struct frame_log_hints hints;
	const char *saved_path; /* of the last file finished in the default directory, or NULL */
	bool is_following, has_failed, has_announced, is_done;
};

/* EPIPE is the normal way for a pipe to end. */
static int fail(struct record_loop *loop, const struct error *err)
{
	if (err->code != -EPIPE) {
		command_warn(err->text);
		loop->has_failed = true;
	}
	loop->is_done |= !loop->job->child;
	return err->code;
}

static int fail_to_record(struct record_loop *loop, const struct error *err)
{
	int failure = fail(loop, err);

	if (failure != -EPIPE)
		recordings_set_failure(err->text);
	return failure;
}

static int check_file(const struct record_loop *loop, const struct output_file *file,
		      struct error *err)
{
	if (loop->job->child && async_writer_is_standard_output(file->path))
		return error_set(err, -EBUSY, "standard output is the command's; name a file");
	return async_writer_check(file, err);
}

/* An executable given as FILE is a command whose "--" was forgotten. */
static int check_recording(const struct record_loop *loop, struct error *err)
{
	const struct output_file *file = &loop->job->recorder.file;
	int failure = check_file(loop, file, err);

	if (failure == -ETXTBSY) {
		struct error cause = *err;

		error_set(err, failure, "%.350s; to record while it runs: ssdtop record -- %.200s",
			  cause.text, file->path);
	}
	return failure ?: recorder_check(monitor_machine(loop->monitor), err);
}

static int check_iolog(const struct record_loop *loop, const struct output_file *file,
		       struct error *err)
{
	if (async_writer_is_same_file(file->path, loop->job->recorder.file.path))
		return error_set(err, -EEXIST,
				 "%.300s is the recording; give --iolog a file of its own",
				 file->path);
	return check_file(loop, file, err) ?: monitor_check_tracing(loop->monitor, err);
}

/* Both files are checked before either is created. */
static void start_files(struct record_loop *loop)
{
	const struct record_job *job = loop->job;
	const struct output_file iolog = { job->iolog_path, OUTPUT_IOLOG,
					   job->recorder.file.overwrites };
	struct error err;
	bool can_record = check_recording(loop, &err) == 0 || !fail_to_record(loop, &err);
	bool can_log = iolog.path && !loop->is_done;

	if (can_log && check_iolog(loop, &iolog, &err))
		can_log = !(job->child ? fail(loop, &err) : fail_to_record(loop, &err));
	if (can_record && !loop->is_done)
		loop->recorder = recorder_start(&job->recorder, monitor_machine(loop->monitor),
						clock_unix_s());
	if (can_log)
		loop->iolog = iolog_writer_start(&iolog);
	if (!iolog.path && job->monitor.trace && monitor_check_tracing(loop->monitor, &err))
		command_warn(err.text);
}

static const char *shown_path(struct record_loop *loop, struct async_writer *async_writer)
{
	return user_path_shown(loop->arena, async_writer_path(async_writer));
}

static void report_deletions(void)
{
	char *deletions = recordings_take_deletions();

	if (deletions)
		command_warn(deletions);
	free(deletions);
}

static void close_recorder(void *context, struct recorder *recorder)
{
	struct record_loop *loop = context;
	struct async_writer *async_writer = recorder_async_writer(recorder);
	const char *path = loop->job->recorder.file.path;
	uint64_t dropped = recorder_dropped(recorder);
	struct error err;

	recorder_finish(recorder);

	int failure = async_writer_wait(async_writer, FINISH_TIMEOUT_MS, &err);

	report_deletions();
	if (!failure)
		recordings_set_failure(NULL);
	if (!failure && !path)
		loop->saved_path = arena_strdup(loop->arena, async_writer_path(async_writer));
	if (failure && !async_writer_path(async_writer))
		fail_to_record(loop, &err);
	else if (failure)
		fail(loop, &err);
	else if (!async_writer_is_standard_output(path))
		command_warn(arena_printf(loop->arena, "saved as %s; 'ssdtop replay%s' shows it",
					  shown_path(loop, async_writer), path ? " FILE" : ""));
	if (dropped)
		command_warn(arena_printf(loop->arena,
					  "%" PRIu64
					  " samples are missing, as the file took no data for long",
					  dropped));
	recorder_free(recorder);
}

static void finish_recording(struct record_loop *loop)
{
	close_recorder(loop, loop->recorder);
	loop->recorder = NULL;
}

static void finish_iolog(struct record_loop *loop)
{
	struct iolog_totals totals = iolog_writer_finish(loop->iolog);
	struct async_writer *async_writer = iolog_writer_async_writer(loop->iolog);
	struct error err;

	if (async_writer_wait(async_writer, FINISH_TIMEOUT_MS, &err) < 0)
		fail(loop, &err);
	else
		command_warn(arena_printf(
			loop->arena, "%s has %" PRIu64 " requests; %" PRIu64 " were dropped%s",
			shown_path(loop, async_writer), totals.written,
			totals.dropped + totals.over_size_limit,
			totals.over_size_limit ? ", as it is as large as a trace may be"
			: totals.dropped       ? ", as they came too fast"
					       : ""));
	iolog_writer_free(loop->iolog);
	loop->iolog = NULL;
}

static void add_to_recording(struct record_loop *loop, const struct sample *sample)
{
	struct error limit, err;

	if (recorder_add_or_rotate(&loop->recorder, monitor_machine(loop->monitor), sample,
				   close_recorder, loop, &limit) == 0)
		return;
	error_set(&err, limit.code, "the recording ends here: %.300s", limit.text);
	fail(loop, &err);
}

static void take_sample(struct record_loop *loop)
{
	const struct sample *sample = monitor_take(loop->monitor);

	if (loop->iolog)
		iolog_writer_collect(loop->iolog, monitor_tracer(loop->monitor));
	if (!sample)
		return;
	status_file_add(loop->status, monitor_machine(loop->monitor), sample);
	summary_add(&loop->summary, monitor_machine(loop->monitor), sample);
	if (loop->recorder)
		add_to_recording(loop, sample);
}

static void announce_path(struct record_loop *loop)
{
	struct async_writer *async_writer =
		loop->recorder ? recorder_async_writer(loop->recorder) : NULL;

	if (loop->has_announced || loop->job->child || !async_writer ||
	    !async_writer_path(async_writer))
		return;
	loop->has_announced = true;
	command_warn(arena_printf(loop->arena, "recording to %s; Ctrl-C stops",
				  shown_path(loop, async_writer)));
}

static void update_machine(struct record_loop *loop)
{
	if (monitor_update_machine(loop->monitor) && loop->recorder)
		recorder_set_machine(loop->recorder, monitor_machine(loop->monitor));
}

static void wait_and_handle(struct record_loop *loop)
{
	enum { STOP, GAME_END, HOTPLUG, TIMER, RECORDING, IOLOG };
	struct pollfd fds[] = {
		[STOP] = { loop->job->stop_fd, POLLIN, 0 },
		[GAME_END] = { loop->job->game_fd, POLLIN, 0 },
		[HOTPLUG] = { monitor_tree_fd(loop->monitor), POLLIN, 0 },
		[TIMER] = { monitor_sample_fd(loop->monitor), POLLIN, 0 },
		[RECORDING] = { loop->recorder
					? async_writer_fd(recorder_async_writer(loop->recorder))
					: -1,
				POLLIN, 0 },
		[IOLOG] = { loop->iolog ? async_writer_fd(iolog_writer_async_writer(loop->iolog))
					: -1,
			    POLLIN, 0 },
	};

	poll(fds, COUNT_OF(fds), -1);
	if (fds[RECORDING].revents)
		finish_recording(loop);
	if (fds[IOLOG].revents)
		finish_iolog(loop);
	if (fds[HOTPLUG].revents)
		update_machine(loop);

	bool is_last = fds[STOP].revents || fds[GAME_END].revents;

	if (is_last) {
		if (loop->is_following)
			loop->hints = monitor_stop_following(loop->monitor);
		monitor_force_sample(loop->monitor);
		loop->is_done = true;
	}
	if (fds[TIMER].revents || is_last)
		take_sample(loop);
	announce_path(loop);
	report_deletions();
}

static void add_frame_log(struct record_loop *loop, const char *path)
{
	struct arena *arena = arena_new();
	struct frame_log frames;
	struct frame_run run;
	const char *warning = NULL;
	struct error err;
	int failure = frame_log_read(arena, path, &frames, &warning, &err);

	frames.is_from_run = true;
	if (failure < 0 || game_log_place_frames(loop->summary.game_log, &frames, &run, &err) < 0) {
		command_warn(err.text);
	} else {
		if (warning)
			command_warn(warning);
		run = game_log_add_frames(loop->summary.game_log, &run);
		if (loop->recorder)
			recorder_add_frames(loop->recorder, &run);
	}
	arena_free(arena);
}

static void add_to_catalog(void *path)
{
	catalog_add(path);
}

static void cache_verdict(const char *path)
{
	char *copy = xstrdup(path);
	struct task *task = task_start(add_to_catalog, copy);

	if (task)
		task_wait(task, CATALOG_TIMEOUT_MS);
	task_drop_or_release(task, free, copy);
}

static void notify_of_stutters(struct record_loop *loop)
{
	const struct game_report *report = loop->summary.game;

	if (report && report->counts[STUTTER_DRIVE])
		notify_desktop("A drive held up the game",
			       format_game_verdict(loop->arena, report));
}

static void record(struct record_loop *loop)
{
	loop->is_following = loop->job->game_pid &&
			     monitor_follow(loop->monitor, loop->job->game_pid, loop->job->child);
	if (loop->job->game_pid && !loop->is_following)
		command_warn("not following the game: cannot start a thread");
	summary_start(&loop->summary, loop->job->monitor.interval_s, MAX_LISTED_EVENTS);
	start_files(loop);
	if (!loop->is_done)
		loop->status = status_file_open(&loop->job->status);
	while (!loop->is_done)
		wait_and_handle(loop);
	status_file_close(loop->status);

	struct name_list frame_logs = loop->hints.programs.count
					      ? frame_log_find(loop->arena, &loop->hints)
					      : (struct name_list){ 0 };

	for (size_t i = 0; i < frame_logs.count; i++)
		add_frame_log(loop, frame_logs.names[i]);
	summary_judge_game(&loop->summary);
	if (loop->summary.sample_count) {
		fputs("ssdtop: ", stderr);
		summary_print(stderr, &loop->summary);
	}
	if (loop->iolog)
		finish_iolog(loop);
	if (loop->recorder)
		finish_recording(loop);
	notify_of_stutters(loop);
	summary_release(&loop->summary);
	if (loop->saved_path)
		cache_verdict(loop->saved_path);
}

int record_until_stopped(const struct record_job *job)
{
	struct error err;
	struct record_loop loop = { job, arena_new(),
				    .monitor = monitor_open(&job->monitor, &err) };
	bool is_running = !job->child || child_release(job->child);
	struct error cause;

	if (job->limit_bytes && recordings_set_limit(job->limit_bytes, &cause) < 0)
		command_warn(cause.text);
	if (!loop.monitor)
		fail_to_record(&loop, &err);
	else if (is_running)
		record(&loop);
	else
		recordings_set_failure("its command could not be run");
	monitor_close(loop.monitor);
	arena_free(loop.arena);
	return loop.has_failed ? STATUS_FAILED : STATUS_DONE;
}
