#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/export/status.h"
#include "ssdtop/sys/child.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#define LINE_PERIOD_S 0.9     /* every second, however the samples jitter */
#define MIN_LINE_PERIOD_S 0.5 /* for a new stall; MangoHud reads no more often */
#define END_TIMEOUT_S 1

struct status_file {
	struct live_file live;
	struct status *status;
	struct status_line written;
	double formatted_s;
	bool is_refused;
};

static bool is_standard_output(const char *path)
{
	struct stat file, output;

	return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
	       S_ISREG(file.st_mode) && file.st_dev == output.st_dev &&
	       file.st_ino == output.st_ino;
}

struct dir_ping {
	char path[PATH_MAX];
	bool is_known, is_in_memory;
};

static void ping_dir(void *argument)
{
	struct dir_ping *ping = argument;
	struct statfs filesystem;

	ping->is_known = statfs(dirname(ping->path), &filesystem) == 0;
	ping->is_in_memory = ping->is_known && (filesystem.f_type == TMPFS_MAGIC ||
						(uint32_t)filesystem.f_type == RAMFS_MAGIC);
}

/* A thread that hangs on a dead mount would keep ssdtop from exiting, so a child goes first. */
static bool is_on_drive(const char *path)
{
	static _Atomic bool is_in_memory;
	struct dir_ping ping = { .is_known = false };

	if (is_in_memory)
		return false;
	text_copy(ping.path, sizeof(ping.path), path);
	run_in_child(ping_dir, &ping);
	is_in_memory = ping.is_in_memory;
	return ping.is_known && !ping.is_in_memory;
}

/* The other files may still be missing or empty, so their content cannot protect them. */
static int check_other_files(const struct status_paths *paths, struct error *err)
{
	const char *path = paths->status, *other = NULL;

	if (async_writer_is_same_file(path, paths->recording))
		other = "the recording";
	else if (async_writer_is_same_file(path, paths->iolog))
		other = "the iolog";
	else if (text_equal(path, "-") || is_standard_output(path))
		other = "standard output";
	if (!other)
		return 0;
	return error_set(err, -EEXIST, "%.300s is %s; give --status a file of its own", path,
			 other);
}

static int guard_write(const void *argument, bool is_first, struct error *err)
{
	const struct status_paths *paths = argument;
	const struct output_file output = { paths->status, OUTPUT_STATUS, paths->overwrites };
	bool writes_to_drive = is_on_drive(paths->status);

	if (!is_first)
		return 0;
	if (check_other_files(paths, err) < 0 || output_file_check(&output, err) < 0)
		return err->code;
	if (writes_to_drive)
		command_warn("each change of the status line is a write to a drive; a file in "
			     "/dev/shm avoids that");
	return 0;
}

static char *with_newline(const char *line, size_t *size)
{
	struct text_stream stream;

	fprintf(text_stream_open(&stream), "%s\n", line);
	return text_stream_close(&stream, size);
}

static void start_write(struct status_file *file, const char *line)
{
	size_t size;
	char *text = with_newline(line, &size);

	text_copy(file->written.text, sizeof(file->written.text), line);
	live_file_start(&file->live, text, size);
}

struct status_file *status_file_open(const struct status_paths *paths)
{
	if (!paths->status)
		return NULL;

	struct status_file *file = xcalloc(1, sizeof(*file));

	file->live.output = (struct output_file){ paths->status, OUTPUT_STATUS, paths->overwrites };
	file->live.guard = guard_write;
	file->live.guard_argument = paths;
	file->status = status_new();
	start_write(file, OUTPUT_STATUS_STARTING);
	return file;
}

static void reap_write(struct status_file *file)
{
	struct error err;

	if (live_file_check(&file->live, &err) < 0) {
		command_warn(err.text);
		file->is_refused = true;
	}
}

void status_file_add(struct status_file *file, const struct machine *machine,
		     const struct sample *sample)
{
	if (!file || file->is_refused)
		return;
	status_add(file->status, machine, sample);
	reap_write(file);

	double period_s = status_has_new_delay(file->status) ? MIN_LINE_PERIOD_S : LINE_PERIOD_S;

	if (file->is_refused || file->live.write || sample->time_s < file->formatted_s + period_s)
		return;
	file->formatted_s = sample->time_s;

	struct status_line line = status_format_line(file->status, sample);

	if (file->live.is_failing || !text_equal(line.text, file->written.text))
		start_write(file, line.text);
}

void status_file_close(struct status_file *file)
{
	if (!file)
		return;
	reap_write(file);
	if (!file->is_refused) {
		struct error err;
		size_t size;
		char *text = with_newline(OUTPUT_STATUS_ENDED, &size);

		if (live_file_finish(&file->live, text, size, END_TIMEOUT_S, &err) < 0 &&
		    !file->live.is_failing)
			command_warn(err.text);
	}
	live_file_close(&file->live);
	status_free(file->status);
	free(file);
}
