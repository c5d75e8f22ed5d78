#include "internal.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/task.h"

#include <errno.h>
#include <stdlib.h>

struct live_write {
	struct task *task; /* NULL: it was done without a thread */
	struct output_file output;
	live_file_guard *guard; /* or NULL */
	const void *guard_argument;
	bool is_first;
	char *text;
	size_t size;
	struct error err;
};

static void run_write(void *argument)
{
	struct live_write *write = argument;

	if (!write->guard || write->guard(write->guard_argument, write->is_first, &write->err) == 0)
		output_file_write(&write->output, write->text, write->size, &write->err);
}

static void free_write(void *argument)
{
	struct live_write *write = argument;

	free(write->text);
	free(write);
}

static bool write_is_done(const struct live_write *write, int wait_s)
{
	return !write->task || task_wait(write->task, wait_s * 1000);
}

void live_file_start(struct live_file *file, char *text, size_t size)
{
	struct live_write *write = file->write = xcalloc(1, sizeof(*write));

	write->output = file->output;
	write->guard = file->guard;
	write->is_first = !file->has_worked;
	write->guard_argument = file->guard_argument;
	write->text = text;
	write->size = size;
	write->task = task_start(run_write, write);
	if (!write->task)
		run_write(write);
}

void live_file_close(struct live_file *file)
{
	if (file->write)
		task_drop_or_release(file->write->task, free_write, file->write);
	file->write = NULL;
}

int live_file_check(struct live_file *file, struct error *err)
{
	if (!file->write || !write_is_done(file->write, 0))
		return 0;
	*err = file->write->err;
	live_file_close(file);
	if (err->code && !file->has_worked)
		return err->code;
	if (err->code && !file->is_failing)
		command_failed(err);
	file->is_failing = err->code != 0;
	file->has_worked = true;
	return 0;
}

int live_file_finish(struct live_file *file, char *text, size_t size, int timeout_s,
		     struct error *err)
{
	if (!file->write || write_is_done(file->write, timeout_s)) {
		file->has_worked |= file->write && !file->write->err.code;
		live_file_close(file);
		live_file_start(file, text, size);
		if (write_is_done(file->write, timeout_s)) {
			*err = file->write->err;
			return err->code;
		}
	} else {
		free(text);
	}
	return error_set(err, -ETIMEDOUT, "cannot write %.300s: its drive did not answer in %d s",
			 file->output.path, timeout_s);
}
