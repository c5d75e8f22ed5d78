#include "ssdtop/record/detached.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/sys/procfs.h"
#include "ssdtop/sys/self.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MESSAGE_PREFIX "ssdtop: "

/* For a recorder of `game_pid`, or else for the writer of `path`. */
struct search {
	struct arena *arena;
	int game_pid;
	const char *path;
	bool has_path_open;
	struct detached_recorder *found;
};

static struct detached_recorder *new_recorder(int pid, int game_pid)
{
	int pid_fd = (int)syscall(SYS_pidfd_open, pid, 0);
	struct proc_stat game;

	if (pid_fd < 0)
		return NULL;

	struct detached_recorder *recorder = xcalloc(1, sizeof(*recorder));

	*recorder = (struct detached_recorder){ pid, pid_fd, -1, game_pid, "" };
	if (proc_read_stat(PROC_ROOT, game_pid, PROC_FILES_CLOSED, &game) == 0)
		text_copy(recorder->game_name, sizeof(recorder->game_name), game.name);
	return recorder;
}

/* The PID in `ssdtop record --pid PID`, or 0. The name is tested first, since reading another
 * program's command line waits for its mmap lock. */
static int followed_pid(struct arena *arena, int pid, struct proc_stat *stat)
{
	if (proc_read_stat(PROC_ROOT, pid, PROC_FILES_CLOSED, stat) < 0 ||
	    !(text_equal(stat->name, "ssdtop") || text_equal(stat->name, "exe")))
		return 0;

	struct name_list words = proc_read_strings(arena, PROC_ROOT, pid, "cmdline");
	uint64_t number;

	for (size_t i = 2; i < words.count && text_equal(words.names[1], "record"); i++) {
		const char *word = words.names[i];
		const char *value = text_starts_with(word, "--pid=") ? strchr(word, '=') + 1
				    : text_equal(words.names[i - 1], "--pid") ? word
									      : "";

		if (parse_count(value, &number) && number <= INT_MAX)
			return (int)number;
	}
	return 0;
}

static void check_file(void *context, const struct proc_file *file)
{
	struct search *search = context;

	search->has_path_open |= text_equal(file->path, search->path);
}

static void check_process(void *context, int pid)
{
	struct search *search = context;
	struct proc_stat stat, parent;
	int game_pid = search->found ? 0 : followed_pid(search->arena, pid, &stat);

	/* The children of run_in_child() have their parent's command line. */
	if (!game_pid || followed_pid(search->arena, stat.parent_pid, &parent) == game_pid)
		return;
	search->has_path_open = false;
	if (search->path)
		proc_each_file(PROC_ROOT, pid, check_file, search);
	if (search->has_path_open || game_pid == search->game_pid)
		search->found = new_recorder(pid, game_pid);
}

static struct detached_recorder *find(int game_pid, const char *path)
{
	struct search search = { arena_new(), game_pid, path, false, NULL };

	if (proc_has_our_pids(PROC_ROOT))
		proc_each_pid(PROC_ROOT, check_process, &search);
	arena_free(search.arena);
	return search.found;
}

struct detached_recorder *detached_find_writer(const char *path)
{
	char resolved[PATH_MAX];

	return realpath(path, resolved) ? find(0, resolved) : NULL;
}

/* Returns its pid or a negative errno. */
static int spawn(int game_pid, int stderr_fd)
{
	char program[PATH_MAX], number[16] = "";
	const char *words[] = { "ssdtop", "record", "--pid", number, NULL };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t settings;
	sigset_t no_signals;
	pid_t pid;

	self_program_path(program, sizeof(program));
	text_append(number, sizeof(number), "%d", game_pid);
	sigemptyset(&no_signals);
	posix_spawnattr_init(&settings);
	posix_spawnattr_setsigmask(&settings, &no_signals);
	posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, stderr_fd, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

	int failure = posix_spawn(&pid, program, &files, &settings, (char *const *)words, environ);

	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&settings);
	return failure ? -failure : pid;
}

/* Its messages go to a memfd: unlike a pipe, that neither fills up nor needs a reader. */
static struct detached_recorder *start_new(int game_pid, struct error *err)
{
	int stderr_fd = memfd_create("ssdtop-record", MFD_CLOEXEC);
	int pid = stderr_fd < 0 ? -errno : spawn(game_pid, stderr_fd);
	struct detached_recorder *recorder = pid < 0 ? NULL : new_recorder(pid, game_pid);
	int failure = pid < 0 ? pid : -errno;

	if (recorder) {
		recorder->stderr_fd = stderr_fd;
		return recorder;
	}
	if (pid > 0 && kill(pid, SIGKILL) == 0)
		waitpid(pid, NULL, 0);
	if (stderr_fd >= 0)
		close(stderr_fd);
	error_set(err, failure, "cannot start 'ssdtop record': %s", strerror(-failure));
	return NULL;
}

struct detached_recorder *detached_start(const struct process_sample *game, struct error *err)
{
	struct proc_stat stat;

	if (proc_read_stat(PROC_ROOT, game->pid, PROC_FILES_CLOSED, &stat) < 0 ||
	    (game->start_ticks && stat.start_ticks != game->start_ticks)) {
		error_set(err, -ESRCH, "process %d has ended", game->pid);
		return NULL;
	}
	return find(game->pid, NULL) ?: start_new(game->pid, err);
}

int detached_stop(const struct detached_recorder *recorder, struct error *err)
{
	if (syscall(SYS_pidfd_send_signal, recorder->pid_fd, SIGTERM, NULL, 0) == 0 ||
	    errno == ESRCH)
		return 0;
	return error_set(err, -errno, "cannot stop 'ssdtop record' (pid %d): %s", recorder->pid,
			 errno == EPERM ? "it is another user's; try sudo" : strerror(errno));
}

int detached_reap(const struct detached_recorder *recorder, struct error *err)
{
	char text[4 * KIB] = "", *rest = text;
	int status = 0;

	if (recorder->stderr_fd < 0 || waitpid(recorder->pid, &status, WNOHANG) <= 0 ||
	    !WIFEXITED(status) || WEXITSTATUS(status) == 0)
		return 0;
	if (pread(recorder->stderr_fd, text, sizeof(text) - 1, 0) < 0)
		text[0] = '\0';
	for (const char *line; (line = strsep(&rest, "\n"));) {
		if (text_starts_with(line, MESSAGE_PREFIX) &&
		    !text_starts_with(line, MESSAGE_PREFIX "recording to "))
			return error_set(err, -EIO, "%s", line + strlen(MESSAGE_PREFIX));
	}
	return error_set(err, -EIO, "'ssdtop record' ended with status %d", WEXITSTATUS(status));
}

void detached_free(struct detached_recorder *recorder)
{
	if (!recorder)
		return;
	close(recorder->pid_fd);
	if (recorder->stderr_fd >= 0)
		close(recorder->stderr_fd);
	free(recorder);
}
