#include "internal.h"

#include "ssdtop/base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

struct io_account account_new(int pid, bool is_new)
{
	return (struct io_account){ .pid = pid,
				    .state = is_new ? ACCOUNT_OPEN : ACCOUNT_UNREAD,
				    .files = PROC_FILES_CLOSED };
}

static uint64_t increase(uint64_t now, uint64_t before)
{
	return now > before ? now - before : 0;
}

static struct io_bytes growth(struct io_bytes now, struct io_bytes before)
{
	return (struct io_bytes){ .read = increase(now.read, before.read),
				  .written = increase(now.written, before.written),
				  .cancelled = increase(now.cancelled, before.cancelled) };
}

/* Reaping adds a child's lifetime totals to the parent's, but not to those of its threads. */
static int own_share_after_reaping(struct io_account *account, const char *proc_dir,
				   struct io_bytes *moved)
{
	struct io_bytes total = { 0 }, threads = proc_threads_io(proc_dir, account->pid);
	/* Once more, so that the total holds every child that `reaped_mark` covers. */
	int failure = proc_read_io(proc_dir, account->pid, account->files, &total);
	struct io_bytes all = growth(total, account->total);
	struct io_bytes own = growth(threads, account->threads_max);

	if (failure)
		return failure;
	*moved = (struct io_bytes){ .read = MIN(own.read, all.read),
				    .written = MIN(own.written, all.written),
				    .cancelled = MIN(own.cancelled, all.cancelled) };
	account->reaped = growth(all, *moved);
	account->total = total;
	account->threads_max = threads;
	return 0;
}

static void own_share(struct io_account *account, struct io_bytes total, struct io_bytes *moved)
{
	*moved = growth(total, account->total);
	account->total = total;
	account->threads_max.read += moved->read;
	account->threads_max.written += moved->written;
	account->threads_max.cancelled += moved->cancelled;
}

static int advance(struct io_account *account, const char *proc_dir, struct io_bytes *moved,
		   struct proc_stat *status)
{
	struct io_bytes total = { 0 };
	int failure = proc_read_io(proc_dir, account->pid, account->files, &total);

	if (failure ||
	    (account->state == ACCOUNT_OPEN && !memcmp(&total, &account->total, sizeof(total))))
		return failure;
	failure = proc_read_stat(proc_dir, account->pid, account->files, status);
	if (failure || status->is_kernel_thread)
		return failure;
	if (account->start_ticks && account->start_ticks != status->start_ticks) {
		account->total = account->threads_max = (struct io_bytes){ 0 };
		account->reaped_mark = 0;
	}
	account->start_ticks = status->start_ticks;
	account->parent_pid = status->parent_pid;
	if (status->reaped_mark == account->reaped_mark)
		own_share(account, total, moved);
	else
		failure = own_share_after_reaping(account, proc_dir, moved);
	if (!failure)
		account->reaped_mark = status->reaped_mark;
	return failure;
}

bool account_update(struct io_account *account, const char *proc_dir, struct io_bytes *moved,
		    char name[PROCESS_NAME_SIZE])
{
	struct proc_stat status = { 0 };
	bool had_start = account->state == ACCOUNT_OPEN;

	*moved = account->reaped = (struct io_bytes){ 0 };

	int failure = advance(account, proc_dir, moved, &status);

	/* Open files refer to the old process, and the pid may have been reused. */
	if (failure && account->files.io_fd >= 0) {
		proc_files_close(&account->files);
		failure = advance(account, proc_dir, moved, &status);
	}
	account->was_denied = failure == -EACCES || failure == -EPERM;
	/* Another user's cannot be read, but a kernel thread need not be tried again. */
	if (account->was_denied && !had_start && !account->start_ticks &&
	    proc_read_stat(proc_dir, account->pid, account->files, &status) == 0)
		account->start_ticks = status.start_ticks;
	if (status.is_kernel_thread)
		account->state = ACCOUNT_KERNEL;
	else if (failure == -ENOENT || failure == -ESRCH)
		account->state = ACCOUNT_GONE;
	else if (!failure)
		account->state = ACCOUNT_OPEN;
	text_copy(name, PROCESS_NAME_SIZE, status.name);
	if (failure || !had_start)
		*moved = account->reaped = (struct io_bytes){ 0 };
	return moved->read || moved->written || account->reaped.read || account->reaped.written;
}
