/* The processes below a pid. Steam's wrappers and Proton make dozens, of which one is the game. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/sys/child.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_KEPT_PROCESSES 48 /* whose files stay open */
#define MAX_POLLED_READERS 3  /* besides the game */
#define READER_S 30.0         /* a process is polled for this long after it has read */
#define MEAN_S 3.0
#define MIN_FRAMES_PER_S 10
#define MAX_FRAMES_PER_S 1500
#define BUSY_SHARE 0.7
#define LIGHT_CPU 0.05
#define MAX_FILES_GAP_S 60.0

struct game_process *game_tree_find(const struct game_tree *tree, int pid)
{
	for (size_t i = 0; i < tree->count; i++) {
		if (tree->processes[i].pid == pid)
			return &tree->processes[i];
	}
	return NULL;
}

static void add_process(struct game_tree *tree, int pid, const struct proc_stat *stat, double now_s)
{
	double age_s = proc_age_s(stat->start_ticks);

	if (tree->count == MAX_GAME_PROCESSES)
		return;
	RESERVE(tree->processes, tree->capacity, tree->count + 1);

	struct proc_files files = tree->count < MAX_KEPT_PROCESSES ? proc_files_open(PROC_ROOT, pid)
								   : PROC_FILES_CLOSED;

	tree->processes[tree->count++] = (struct game_process){
		.pid = pid,
		.files = files,
		.schedule_fd = -1,
		.stat = *stat,
		.started_s = now_s - age_s,
		.scanned_s = now_s - age_s,
		.files_due_s = now_s,
		.read_s = -INFINITY,
	};
	tree->processes[tree->count - 1].stat.cpu_ticks = 0;
}

/* Our children are the command, its orphans, and helpers of our own. */
static bool is_in_tree(const struct game_tree *tree, const struct proc_stat *stat)
{
	static const char *const helpers[] = { "ssdtop", SENTINEL_NAME, "smartctl", NULL };

	if (stat->parent_pid == getpid())
		return tree->has_orphans && !text_matches_any(stat->name, helpers);
	return game_tree_find(tree, stat->parent_pid);
}

struct pid_listing {
	int *pids;
	size_t count, capacity;
};

static void list_pid(void *context, int pid)
{
	struct pid_listing *listing = context;

	RESERVE(listing->pids, listing->capacity, listing->count + 1);
	listing->pids[listing->count++] = pid;
}

static int compare_pids(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

struct new_process {
	int pid;
	struct proc_stat stat;
};

static int compare_starts(const void *a, const void *b)
{
	const struct new_process *x = a, *y = b;

	return COMPARE(x->stat.start_ticks, y->stat.start_ticks) ?: COMPARE(x->pid, y->pid);
}

/* Not every kernel has a "children" file, so each new process is asked for its parent. */
static void add_new_processes(struct game_tree *tree, double now_s)
{
	int newest_pid = proc_read_newest_pid(tree->newest_pid_fd);

	if (newest_pid && newest_pid == tree->newest_pid)
		return;

	struct pid_listing listing = { 0 };
	struct new_process *found = NULL;
	size_t count = 0, capacity = 0;

	tree->newest_pid = newest_pid;
	proc_each_pid(PROC_ROOT, list_pid, &listing);
	for (size_t i = 0; i < listing.count; i++) {
		int pid = listing.pids[i];

		if (pid == getpid() ||
		    (tree->known_count &&
		     bsearch(&pid, tree->known_pids, tree->known_count, sizeof(pid), compare_pids)))
			continue;
		RESERVE(found, capacity, count + 1);
		found[count].pid = pid;
		count += proc_read_stat(PROC_ROOT, pid, PROC_FILES_CLOSED, &found[count].stat) == 0;
	}
	if (count)
		qsort(found, count, sizeof(*found), compare_starts); /* parents first */
	for (size_t i = 0; i < count; i++) {
		if (!game_tree_find(tree, found[i].pid) && is_in_tree(tree, &found[i].stat))
			add_process(tree, found[i].pid, &found[i].stat, now_s);
	}
	free(found);
	free(tree->known_pids);
	tree->known_pids = listing.pids;
	tree->known_count = listing.count;
}

void game_tree_start(struct game_tree *tree, int root_pid, bool has_orphans, double now_s)
{
	struct proc_stat stat;

	*tree = (struct game_tree){ root_pid, has_orphans, proc_open_newest_pid(PROC_ROOT),
				    .game_pid = root_pid };
	if (proc_read_stat(PROC_ROOT, root_pid, PROC_FILES_CLOSED, &stat) == 0)
		add_process(tree, root_pid, &stat, now_s);
}

static void release_process(struct game_process *process, struct game_poll *poll)
{
	threads_close(process->threads, poll);
	proc_files_close(&process->files);
	sysfile_close(&process->schedule_fd);
}

void game_tree_release(struct game_tree *tree, struct game_poll *poll)
{
	for (size_t i = 0; i < tree->count; i++)
		release_process(&tree->processes[i], poll);
	sysfile_close(&tree->newest_pid_fd);
	free(tree->processes);
	free(tree->known_pids);
}

static void update_means(struct game_process *process, const struct proc_stat *stat, double now_s)
{
	struct proc_schedule before = process->schedule, *now = &process->schedule;
	double span_s = fmax(now_s - process->scanned_s, 0.01);
	double weight = process->scanned_s == process->started_s
				? 1
				: fmin(span_s / fmin(MEAN_S, now_s - process->started_s), 1);

	proc_poll_schedule(PROC_ROOT, process->pid, &process->schedule_fd, now);
	if (process->files.stat_fd < 0)
		sysfile_close(&process->schedule_fd);

	double run_s = (double)(now->run_ns - before.run_ns) / 1e9;
	double awake_s = run_s + (double)(now->queued_ns - before.queued_ns) / 1e9;
	double wakes_per_s = (double)(now->timeslices - before.timeslices) / span_s;
	double cpu_s =
		(double)(stat->cpu_ticks - process->stat.cpu_ticks) / (double)sysconf(_SC_CLK_TCK);
	bool is_busy = awake_s > BUSY_SHARE * span_s;
	uint64_t sleeps = is_busy ? proc_count_sleeps(PROC_ROOT, process->pid) : 0;

	/* A frame loop that is short of CPU still sleeps in every frame; a compiler never does. */
	if (is_busy)
		wakes_per_s = process->sleeps ? (double)(sleeps - process->sleeps) / span_s : 0;
	process->sleeps = sleeps;

	bool is_paced = wakes_per_s >= MIN_FRAMES_PER_S &&
			(is_busy || wakes_per_s <= MAX_FRAMES_PER_S) && stat->state != 'D';

	process->cpu += weight * (fmax(cpu_s, run_s) / span_s - process->cpu);
	process->pacing += weight * (is_paced - process->pacing);
}

static void check_reads(struct game_process *process, struct game_poll *poll)
{
	struct io_bytes bytes = { 0 };

	if (proc_read_io(PROC_ROOT, process->pid, process->files, &bytes) < 0 ||
	    bytes.read == process->read_bytes)
		return;
	process->read_bytes = bytes.read;
	process->read_s = poll->until_s;
	if (!process->threads && process->scanned_s < poll->until_s)
		game_poll_add_gap(poll, SPAN_UNSEEN_READS, fmax(process->scanned_s, 0));
}

/* Reading "maps" takes the lock that the game needs to map memory, so it is done ever less often,
 * and only for a process that has run. */
static void list_files_if_due(struct game_process *process, struct game_poll *poll)
{
	uint64_t progress = process->schedule.run_ns + process->stat.cpu_ticks + 1;
	double age_s = poll->until_s - process->started_s;

	if (poll->until_s < process->files_due_s || progress == process->files_progress)
		return;
	process->has_gpu = sources_add_process(poll->sources, process->pid);
	process->files_progress = progress;
	process->files_due_s = poll->until_s + fmin(age_s, MAX_FILES_GAP_S);
}

static bool read_live_stat(const struct game_process *process, struct proc_stat *stat)
{
	return proc_read_stat(PROC_ROOT, process->pid, process->files, stat) == 0 &&
	       stat->start_ticks == process->stat.start_ticks &&
	       (stat->state != 'Z' || stat->thread_count > 1);
}

bool game_process_has_ended(const struct game_process *process)
{
	struct proc_stat stat;

	return !read_live_stat(process, &stat);
}

/* False once it has ended. */
static bool update_process(struct game_process *process, struct game_poll *poll)
{
	struct proc_stat stat;

	if (!read_live_stat(process, &stat))
		return false;
	if (!text_equal(stat.name, process->stat.name)) { /* it has called exec */
		process->files_due_s = poll->until_s;
		if (process->threads)
			threads_note_exec(process->threads, poll->until_s);
	}
	update_means(process, &stat, poll->until_s);
	process->stat = stat;
	check_reads(process, poll);
	list_files_if_due(process, poll);
	process->scanned_s = poll->until_s;
	return true;
}

/* These run beside a game, and draw or wake as often. */
static bool is_companion(const struct game_process *process)
{
	static const char *const names[] = {
		"Xorg",  "Xvfb",           "Xwayland",      "gamescope*", "mangoapp", "wineserver*",
		"steam", "steamwebhelper", "gameoverlayui", "fossilize*", NULL
	};

	return text_matches_any(process->stat.name, names);
}

/* A game draws, and its main thread wakes for every frame; among such, it uses the most CPU. Among
 * light ones it is the one that reads, or else the one that the other has started. */
static bool is_more_like_a_game(const struct game_process *a, const struct game_process *b,
				double now_s)
{
	bool a_is_paced = a->pacing > 0.4, b_is_paced = b->pacing > 0.4;
	bool a_reads = now_s - a->read_s < READER_S && a->read_s - a->started_s > 1;
	bool b_reads = now_s - b->read_s < READER_S && b->read_s - b->started_s > 1;

	if (is_companion(a) != is_companion(b))
		return is_companion(b);
	if (a->has_gpu != b->has_gpu)
		return a->has_gpu;
	if (a_is_paced != b_is_paced)
		return a_is_paced;
	if (fmax(a->cpu, b->cpu) > LIGHT_CPU || !a_is_paced)
		return a->cpu > 1.5 * b->cpu;
	if (a_reads != b_reads)
		return a_reads;
	return a->stat.parent_pid == b->pid ||
	       (b->stat.parent_pid != a->pid && a->cpu > 1.5 * b->cpu);
}

static void choose_polled(struct game_tree *tree, struct game_poll *poll)
{
	const struct game_process *game = game_tree_find(tree, tree->game_pid);
	int reader_count = 0;

	for (size_t i = 0; i < tree->count; i++) {
		if (!game || is_more_like_a_game(&tree->processes[i], game, poll->until_s))
			game = &tree->processes[i];
	}
	tree->game_pid = game ? game->pid : 0;
	for (size_t i = tree->count; i-- > 0;) {
		struct game_process *process = &tree->processes[i];

		if (process == game || (poll->until_s - process->read_s < READER_S &&
					reader_count++ < MAX_POLLED_READERS)) {
			process->threads =
				process->threads ?: threads_open(process->pid, process->started_s);
		} else {
			threads_close(process->threads, poll);
			process->threads = NULL;
		}
	}
}

void game_tree_scan(struct game_tree *tree, struct game_poll *poll)
{
	size_t kept = 0;

	add_new_processes(tree, poll->until_s);
	for (size_t i = 0; i < tree->count; i++) {
		if (update_process(&tree->processes[i], poll))
			tree->processes[kept++] = tree->processes[i];
		else
			release_process(&tree->processes[i], poll);
	}
	tree->count = kept;
	choose_polled(tree, poll);
}
