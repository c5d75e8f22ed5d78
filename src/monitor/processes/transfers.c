/* A file is taken for a process's source or target if its position or size has moved by about as
 * much as the process did; or else if it was opened since the last poll; or else, for pread() and
 * the like, if nearly all the candidates are on one drive. */
#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define SECOND_POLL_S 0.2
#define POLL_S 0.45
#define YOUNG_S 1.5
#define MAX_POLL_S 8.0              /* it backs off to this while no position moves */
#define POLL_S_PER_DESCRIPTOR 0.005 /* each costs some microseconds */
#define MAX_RETRIES 3
#define MAX_RETRIED_DESCRIPTORS 12
#define MAX_THREADS 64
#define MIN_MOVED_SHARE 0.3
#define MAX_MOVED_RATIO 1.5 /* further than this, it has skipped */
#define MOVED_SLACK_BYTES (1.0 * MIB)
#define MIN_MAJORITY_SHARE 0.8
#define RATE_TIME_CONSTANT_S 5.0

struct followed {
	int pid; /* 0: not in use */
	uint64_t start_ticks;
	double polled_s, period_s;
	struct io_bytes total;
	uint64_t cpu_ns;
	struct proc_descriptors files;
	struct transfer latest;
	uint64_t seeking_inode;               /* a source that is not read from start to end */
	struct proc_descriptor progress_file; /* as it was when its progress was last seen */
	double progress_bytes_per_s, progress_age_s;
};

struct transfers {
	const char *proc_dir;
	struct followed followed[MAX_TRANSFERS];
	struct proc_descriptors files; /* of the current poll */
	struct storage_cache storage;
};

/* One poll of one process. Bytes are since its previous one. */
struct poll {
	struct transfers *transfers;
	struct followed *followed;
	double now_s, span_s;
	double read_bytes, read_call_bytes, written_bytes;
};

enum role { SOURCE, TARGET };

struct choice {
	const struct proc_descriptor *file; /* NULL: none */
	double moved_bytes;
	bool is_new;
	bool is_one_of_many; /* only its drive means something */
};

struct transfers *transfers_new(const char *proc_dir)
{
	struct transfers *transfers = xcalloc(1, sizeof(*transfers));

	transfers->proc_dir = proc_dir;
	return transfers;
}

void transfers_free(struct transfers *transfers)
{
	for (size_t i = 0; i < MAX_TRANSFERS; i++)
		free(transfers->followed[i].files.items);
	free(transfers->files.items);
	free(transfers);
}

/* Files. */

static struct storage storage_in(const struct poll *poll, const struct proc_descriptor *file)
{
	return storage_of(&poll->transfers->storage, poll->transfers->proc_dir, poll->followed->pid,
			  file, poll->now_s);
}

static int compare_descriptors(const void *a, const void *b)
{
	return COMPARE(((const struct proc_descriptor *)a)->fd,
		       ((const struct proc_descriptor *)b)->fd);
}

/* The same file at the previous poll, or NULL. */
static const struct proc_descriptor *earlier(const struct poll *poll,
					     const struct proc_descriptor *file)
{
	const struct proc_descriptors *files = &poll->followed->files;
	const struct proc_descriptor *before = files->count
						       ? bsearch(file, files->items, files->count,
								 sizeof(*file), compare_descriptors)
						       : NULL;

	return before && before->inode == file->inode && before->number == file->number ? before
											: NULL;
}

static bool can_be(enum role role, const struct proc_descriptor *file)
{
	return role == SOURCE ? descriptor_is_readable(file) : descriptor_is_writable(file);
}

/* copy_file_range() and sendfile() move the position only as they return, but the target grows.
 * A negative result is a seek. */
static double moved_bytes(enum role role, const struct proc_descriptor *file,
			  const struct proc_descriptor *before)
{
	double moved = (double)file->position_bytes - (double)(before ? before->position_bytes : 0);

	return role == TARGET && before && moved == 0
		       ? (double)file->size_bytes - (double)before->size_bytes
		       : moved;
}

/* `bytes` is what the process moved in that direction. */
static struct choice choose_moving(const struct poll *poll, enum role role, double bytes,
				   const struct proc_descriptor *excluded)
{
	const struct proc_descriptors *files = &poll->transfers->files;
	struct choice moving = { 0 }, opened = { 0 };

	for (size_t i = 0; bytes > 0 && i < files->count; i++) {
		const struct proc_descriptor *file = &files->items[i],
					     *before = earlier(poll, file);
		struct choice choice = { file, moved_bytes(role, file, before), .is_new = !before };

		if (file == excluded || !can_be(role, file))
			continue;
		/* A young process's standard streams are older than it is. */
		if (!before && file->fd <= STDERR_FILENO && !poll->followed->period_s &&
		    (choice.moved_bytes < MIN_MOVED_SHARE * bytes ||
		     choice.moved_bytes > MAX_MOVED_RATIO * bytes + MOVED_SLACK_BYTES))
			continue;
		if (before &&
		    choice.moved_bytes >= fmax(MIN_MOVED_SHARE * bytes, moving.moved_bytes))
			moving = choice;
		else if (!before && (role == TARGET || !descriptor_is_writable(file)) &&
			 (!opened.file || choice.moved_bytes > opened.moved_bytes) &&
			 !storage_in(poll, file).is_in_memory)
			opened = choice;
	}
	return moving.file ? moving : opened;
}

/* How likely a file is to be the one, where no position tells: by its size. */
static double weight_of(const struct poll *poll, enum role role, const struct proc_descriptor *file)
{
	const struct proc_descriptor *before = earlier(poll, file);

	if (!before || !can_be(role, file) ||
	    (role == TARGET && !file->is_device && file->modified_ns == before->modified_ns))
		return 0;

	struct storage storage = storage_in(poll, file);
	double bytes = role == SOURCE ? poll->read_bytes : poll->written_bytes;
	double size_bytes = (double)(storage.device_bytes ?: file->size_bytes);
	bool is_log = role == TARGET && file->size_bytes > before->size_bytes &&
		      file->position_bytes == file->size_bytes;

	return storage.is_in_memory || is_log || !(bytes > 0) ? 0 : size_bytes;
}

static struct choice choose_by_weight(const struct poll *poll, enum role role)
{
	const struct proc_descriptors *files = &poll->transfers->files;
	struct choice choice = { 0 };
	double max_weight = 0, all_weight = 0, drive_weight = 0;

	for (size_t i = 0; i < files->count; i++) {
		double weight = weight_of(poll, role, &files->items[i]);

		all_weight += weight;
		if (weight > max_weight)
			choice.file = &files->items[i];
		max_weight = fmax(max_weight, weight);
	}
	if (!choice.file)
		return choice;

	struct storage storage = storage_in(poll, choice.file);

	for (size_t i = 0; i < files->count; i++) {
		double weight = weight_of(poll, role, &files->items[i]);

		if (weight > 0 &&
		    text_equal(storage_in(poll, &files->items[i]).device, storage.device))
			drive_weight += weight;
	}
	choice.is_one_of_many = max_weight < MIN_MAJORITY_SHARE * all_weight;
	return drive_weight >= MIN_MAJORITY_SHARE * all_weight ? choice : (struct choice){ 0 };
}

/* Within one long syscall: the only file, open for reading alone, that can fill the target. */
static struct choice choose_spliced(const struct poll *poll, struct choice target)
{
	const struct proc_descriptors *files = &poll->transfers->files;
	struct choice choice = { .moved_bytes = target.moved_bytes };

	if (!target.file || target.file->position_bytes >= target.file->size_bytes ||
	    !(target.moved_bytes > 0))
		return (struct choice){ 0 };
	for (const struct proc_descriptor *file = files->items; file < files->items + files->count;
	     file++) {
		if (descriptor_is_writable(file) || file->size_bytes < target.file->size_bytes ||
		    file->position_bytes > target.file->size_bytes)
			continue;
		if (choice.file)
			return (struct choice){ 0 };
		choice.file = file;
	}
	return choice;
}

/* Between two large blocks, or in a long call, a source rests while the target grows. */
static struct choice choose_resting(const struct poll *poll)
{
	const struct proc_descriptors *files = &poll->transfers->files;
	const struct proc_descriptor *last = &poll->followed->progress_file;

	for (size_t i = 0; !isnan(poll->followed->latest.done_percent) && i < files->count; i++) {
		const struct proc_descriptor *file = &files->items[i];

		if (file->fd == last->fd && file->inode == last->inode &&
		    file->position_bytes == last->position_bytes)
			return (struct choice){ .file = file };
	}
	return (struct choice){ 0 };
}

/* Progress. */

static void set_progress(const struct poll *poll, struct choice source, double position_bytes,
			 struct transfer *transfer)
{
	struct followed *followed = poll->followed;
	double size_bytes =
		(double)(storage_in(poll, source.file).device_bytes ?: source.file->size_bytes);
	double taken_bytes =
		fmax(fmax(poll->read_bytes, poll->read_call_bytes), poll->written_bytes);

	if (source.file->inode == followed->seeking_inode || position_bytes > size_bytes ||
	    source.moved_bytes > MAX_MOVED_RATIO * taken_bytes + MOVED_SLACK_BYTES ||
	    !(source.moved_bytes > 0) || (source.is_new && size_bytes < taken_bytes))
		return;
	followed->progress_file = *source.file;
	transfer->done_percent = 100 * position_bytes / size_bytes;
	/* A new file was read for only a part of the time. */
	if (!source.is_new) {
		double weight = poll->span_s / (poll->span_s + fmin(followed->progress_age_s,
								    RATE_TIME_CONSTANT_S));

		followed->progress_bytes_per_s += weight * (source.moved_bytes / poll->span_s -
							    followed->progress_bytes_per_s);
		followed->progress_age_s += poll->span_s;
	}
	if (followed->progress_bytes_per_s > 0)
		transfer->left_s = (size_bytes - position_bytes) / followed->progress_bytes_per_s;
}

static void note_seeks(const struct poll *poll)
{
	const struct proc_descriptors *files = &poll->transfers->files;

	for (const struct proc_descriptor *file = files->items;
	     file && file < files->items + files->count; file++) {
		if (descriptor_is_readable(file) &&
		    moved_bytes(SOURCE, file, earlier(poll, file)) < 0)
			poll->followed->seeking_inode = file->inode;
	}
}

static void name_file(const struct poll *poll, const struct proc_descriptor *file,
		      struct transfer *transfer)
{
	struct arena *arena = arena_new();
	const char *path = proc_read_link(arena, poll->transfers->proc_dir, poll->followed->pid,
					  arena_printf(arena, "fd/%d", file->fd));

	if (text_starts_with(path, "/"))
		text_copy(transfer->file, sizeof(transfer->file), strrchr(path, '/') + 1);
	arena_free(arena);
}

/* Between two files, the drive stays as it was. */
static void set_end(const struct poll *poll, struct choice choice, char device[DEVICE_NAME_SIZE],
		    struct transfer *transfer)
{
	if (!choice.file)
		return;

	struct storage storage = storage_in(poll, choice.file);

	memcpy(device, storage.device, DEVICE_NAME_SIZE);
	transfer->uses_other_storage |= !*storage.device && !storage.is_in_memory;
}

/* Returns whether a position moved, or a file was opened. */
static bool describe_files(const struct poll *poll, struct transfer *transfer)
{
	const struct transfer *before = &poll->followed->latest;
	struct choice target = choose_moving(poll, TARGET, poll->written_bytes, NULL);
	/* A source in the page cache shows only in the syscalls. */
	double taken_bytes =
		fmax(poll->read_bytes, fmin(poll->read_call_bytes, poll->written_bytes));
	struct choice source = choose_moving(poll, SOURCE, taken_bytes, target.file);
	bool has_moved = source.file || target.file, is_spliced = !source.file;

	if (is_spliced)
		source = choose_spliced(poll, target);
	note_seeks(poll);
	if (source.file)
		set_progress(poll, source,
			     (double)(is_spliced ? target.file->size_bytes
						 : source.file->position_bytes),
			     transfer);
	else
		source = choose_resting(poll);
	if (source.file && !source.is_new && source.moved_bytes == 0) {
		transfer->done_percent = before->done_percent;
		transfer->left_s = before->left_s;
	}
	if (before->is_new_file && taken_bytes > 0)
		memcpy(transfer->source, before->source, sizeof(transfer->source));
	if (before->is_new_file && poll->written_bytes > 0)
		memcpy(transfer->target, before->target, sizeof(transfer->target));
	source = source.file ? source : choose_by_weight(poll, SOURCE);
	target = target.file ? target : choose_by_weight(poll, TARGET);
	set_end(poll, source, transfer->source, transfer);
	set_end(poll, target, transfer->target, transfer);

	/* An archive that is unpacked is the file to name, but the files made are the work. */
	struct choice named = source.file && !source.is_one_of_many ? source : target;
	struct choice worked = target.is_new || !source.file ? target : source;

	if (named.file && !named.is_one_of_many)
		name_file(poll, named.file, transfer);
	transfer->is_new_file = worked.file ? worked.is_new : before->is_new_file;
	if (worked.file)
		transfer->file_bytes = (double)MAX(worked.file->size_bytes,
						   source.is_new ? source.file->size_bytes : 0);
	if (target.file)
		transfer->mode = target.file->flags & O_DSYNC    ? WRITE_SYNC
				 : target.file->flags & O_DIRECT ? WRITE_DIRECT
								 : WRITE_BUFFERED;
	return has_moved || transfer->is_new_file;
}

/* What it waits for. */

static enum transfer_wait wait_of_thread(const char *root, int tid, char state)
{
	/* The names differ between kernels, and may have a suffix. */
	static const char *const sync_functions[] = {
		"*log_wait_commit*", "xlog_*",           "wait_log_commit*", "*sync*",
		"*wait_writeback*",  "*page_writeback*", "submit_bio_wait*", NULL,
	};
	static const char *const unknown_functions[] = {
		"do_wait*",       "kernel_clone*", "*sigsuspend*",         "io_cqring_wait*",
		"*io_getevents*", "read_events*",  "request_wait_answer*", NULL,
	};
	char wchan[64] = "";
	int fd = -1;

	if (state == 'R')
		return WAIT_NONE;
	proc_poll_wchan(root, tid, &fd, wchan, sizeof(wchan));
	sysfile_close(&fd);
	if (text_starts_with(wchan, "balance_dirty_pages"))
		return WAIT_THROTTLED;
	if (text_matches_any(wchan, unknown_functions))
		return WAIT_UNKNOWN;
	if (state == 'D')
		return text_matches_any(wchan, sync_functions) ? WAIT_SYNC : WAIT_IO;
	/* It may have woken since its state was read. */
	return state == 'S' && !strstr(wchan, "folio") ? WAIT_OTHER : WAIT_UNKNOWN;
}

struct thread_survey {
	const char *task_dir;
	bool seen[WAIT_COUNT];
};

static void survey_thread(void *context, int tid)
{
	struct thread_survey *survey = context;
	struct proc_stat status;

	if (proc_read_stat(survey->task_dir, tid, PROC_FILES_CLOSED, &status) == 0)
		survey->seen[wait_of_thread(survey->task_dir, tid, status.state)] = true;
}

/* Of several threads, one that waits for a drive says the most. Adds to `cost` what it read. */
static enum transfer_wait wait_of(const char *proc_dir, const struct io_account *account,
				  size_t *cost)
{
	static const enum transfer_wait by_rank[] = { WAIT_THROTTLED, WAIT_SYNC,    WAIT_IO,
						      WAIT_NONE,      WAIT_UNKNOWN, WAIT_OTHER };
	struct proc_stat status;

	if (proc_read_stat(proc_dir, account->pid, account->files, &status) < 0 ||
	    status.thread_count > MAX_THREADS)
		return WAIT_UNKNOWN;
	if (status.thread_count <= 1)
		return wait_of_thread(proc_dir, account->pid, status.state);

	struct arena *arena = arena_new();
	struct thread_survey survey = { .task_dir = proc_task_dir(arena, proc_dir, account->pid) };

	proc_each_pid(survey.task_dir, survey_thread, &survey);
	arena_free(arena);
	*cost += 4 * (size_t)status.thread_count;
	for (size_t i = 0; i < COUNT_OF(by_rank); i++) {
		if (survey.seen[by_rank[i]])
			return by_rank[i];
	}
	return WAIT_UNKNOWN;
}

/* Polls. */

/* NULL if every place was used just now. */
static struct followed *follow(struct transfers *transfers, const struct io_account *account,
			       double now_s)
{
	struct followed *oldest = transfers->followed;

	for (struct followed *followed = oldest; followed < transfers->followed + MAX_TRANSFERS;
	     followed++) {
		if (followed->pid == account->pid && followed->start_ticks == account->start_ticks)
			return followed;
		if (followed->polled_s + followed->period_s < oldest->polled_s + oldest->period_s)
			oldest = followed;
	}
	if (oldest->pid && oldest->polled_s >= now_s)
		return NULL;
	*oldest = (struct followed){ account->pid, account->start_ticks, .files = oldest->files };
	oldest->files.count = 0;
	oldest->latest.done_percent = NAN;
	return oldest;
}

/* A small file may be closed before it has been looked at, so a small process is read again. */
static int read_descriptors(const struct poll *poll, bool has_baseline)
{
	struct transfers *transfers = poll->transfers;
	const struct followed *followed = poll->followed;
	bool may_retry = has_baseline && poll->written_bytes > 0 &&
			 (followed->latest.is_new_file || !*followed->latest.target);
	int failure, retries = may_retry ? MAX_RETRIES : 0;

	do
		failure = proc_read_descriptors(transfers->proc_dir, followed->pid, MAX_DESCRIPTORS,
						&transfers->files);
	while (!failure && retries-- && transfers->files.listed_count <= MAX_RETRIED_DESCRIPTORS &&
	       !choose_moving(poll, TARGET, poll->written_bytes, NULL).file);
	return failure;
}

static double increase(uint64_t now, uint64_t before)
{
	return fmax((double)now - (double)before, 0);
}

bool transfers_poll(struct transfers *transfers, const struct process *process, double now_s,
		    struct transfer *transfer)
{
	const struct io_account *account = &process->account;
	struct followed *followed = follow(transfers, account, now_s);

	if (!followed || now_s < followed->polled_s + followed->period_s)
		return false;

	/* A young process needs no baseline: it has opened and moved everything just now. */
	bool is_first = followed->period_s == 0;
	double span_s = is_first ? proc_age_s(account->start_ticks) : now_s - followed->polled_s;
	struct poll poll = {
		.transfers = transfers,
		.followed = followed,
		.now_s = now_s,
		.span_s = span_s,
		.read_bytes = increase(account->total.read, followed->total.read),
		.read_call_bytes =
			increase(account->total.read_call_bytes, followed->total.read_call_bytes),
		.written_bytes = increase(account->total.written, followed->total.written),
	};
	bool has_baseline = !is_first || (span_s > 0 && span_s < YOUNG_S);
	bool is_known = read_descriptors(&poll, has_baseline) == 0 && has_baseline;
	size_t cost = transfers->files.listed_count;
	double period_s = is_first ? SECOND_POLL_S : fmin(2 * followed->period_s, MAX_POLL_S);

	if (is_known) {
		double cpu_s = process->cpu_ns
				       ? increase(process->cpu_ns, followed->cpu_ns) / NS_PER_S
				       : NAN;

		*transfer =
			(struct transfer){ account->pid, .done_percent = NAN, .left_s = NAN,
					   .cpu_percent = 100 * cpu_s / span_s, .file_bytes = NAN };
		if (describe_files(&poll, transfer) && !is_first)
			period_s = POLL_S;
		if (poll.written_bytes > 0)
			transfer->wait = wait_of(transfers->proc_dir, account, &cost);
		followed->latest = *transfer;
	}

	struct proc_descriptors spare = followed->files;

	followed->files = transfers->files;
	transfers->files = spare;
	followed->total = account->total;
	followed->cpu_ns = process->cpu_ns;
	followed->polled_s = now_s;
	followed->period_s = fmax(period_s, POLL_S_PER_DESCRIPTOR * (double)cost);
	return is_known;
}
