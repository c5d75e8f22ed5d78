#include "internal.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/write_all.h"
#include "ssdtop/sys/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

/* A signal to a group reaches its members one after the other. */
#define SENTINEL_TIMEOUT_NS 30000000
#define ANSWER_TIMEOUT_MS 1000

static const int forwarded_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
					 SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH };

/* The signal state that ssdtop was started with, which the command must inherit. */
struct inherited_signals {
	sigset_t mask;
	struct sigaction sigchld_action;
};

static bool receive_byte(int fd, char *byte, int timeout_ms)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, timeout_ms) > 0 && read(fd, byte, 1) == 1;
}

static bool send_byte(int fd, char byte)
{
	return send(fd, &byte, 1, MSG_NOSIGNAL) == 1;
}

static _Noreturn void exec_command(char **argv, const struct inherited_signals *inherited,
				   int gate_fd, int timeout_ms)
{
	struct error err;
	char byte;

	sigaction(SIGCHLD, &inherited->sigchld_action, NULL);
	sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
	if (gate_fd >= 0)
		receive_byte(gate_fd, &byte, timeout_ms);
	execvp(argv[0], argv);

	bool is_missing = errno == ENOENT;

	error_set(&err, -errno, "cannot run %.300s: %s", argv[0],
		  is_missing ? "command not found" : strerror(errno));
	send_byte(gate_fd, 0);
	command_failed(&err);
	_exit(is_missing ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* There is no way to tell whether a signal was sent to ssdtop alone or to its process group, and so
 * to the command too. The sentinel is one more process in the group: sent a signal number, it
 * answers whether it received that signal as well. */
static _Noreturn void run_sentinel(int fd)
{
	char signal_number;

	prctl(PR_SET_NAME, SENTINEL_NAME); /* so that `killall ssdtop` does not match it */
	while (read(fd, &signal_number, 1) == 1) {
		sigset_t set;

		sigemptyset(&set);
		sigaddset(&set, signal_number);
		if (sigtimedwait(&set, NULL, &(struct timespec){ 0, SENTINEL_TIMEOUT_NS }) < 0)
			signal_number = 0;
		send_byte(fd, signal_number);
	}
	_exit(0);
}

/* Forks, and sets `fd` on each side to its end of a socket pair, never 0, 1 or 2. */
static pid_t fork_connected(int *fd)
{
	int pair[2];

	*fd = -1;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
		return -1;

	pid_t pid = fork();

	if (pid >= 0)
		*fd = fcntl(pair[pid == 0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(pair[0]);
	close(pair[1]);
	return pid;
}

/* Drops ssdtop's copies of stdin and stdout, so that a pipe's peer sees the command close them. */
static void detach_stdio(void)
{
	int null_fd = open("/dev/null", O_RDWR);

	dup2(null_fd, STDIN_FILENO);
	dup2(null_fd, STDOUT_FILENO);
	if (fcntl(STDERR_FILENO, F_GETFD) < 0)
		dup2(null_fd, STDERR_FILENO);
	if (null_fd > STDERR_FILENO)
		close(null_fd);
}

void child_start(struct child *child, char **argv, int timeout_ms)
{
	struct inherited_signals inherited;

	sigemptyset(&child->signals);
	sigaddset(&child->signals, SIGCHLD);
	for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
		sigaddset(&child->signals, forwarded_signals[i]);
	sigprocmask(SIG_BLOCK, &child->signals, &inherited.mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &inherited.sigchld_action);
	child->pid = fork_connected(&child->gate_fd);
	if (child->pid < 0)
		fprintf(stderr, "ssdtop: not recording: %s\n", strerror(errno));
	if (child->pid <= 0)
		exec_command(argv, &inherited, child->gate_fd, timeout_ms);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	detach_stdio();
	child->sentinel_pid = fork_connected(&child->sentinel_fd);
	if (child->sentinel_pid == 0) {
		close(child->gate_fd);
		close(STDERR_FILENO);
		run_sentinel(child->sentinel_fd);
	}
}

bool child_release(const struct child *child)
{
	char byte;

	send_byte(child->gate_fd, 0);
	/* A successful exec closes the other end. */
	return !receive_byte(child->gate_fd, &byte, ANSWER_TIMEOUT_MS);
}

static atomic_bool has_crashed;

/* The thread never runs again, and whatever locks it holds stay held. */
static void stop_this_thread(void)
{
	static const char message[] =
		"ssdtop: the recording crashed or ran out of memory; the command goes on\n";

	if (gettid() == getpid())
		return;
	if (!atomic_exchange(&has_crashed, true))
		write_all(STDERR_FILENO, message, sizeof(message) - 1);
	for (;;)
		pause();
}

static void on_crash(int signal_number)
{
	stop_this_thread();
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

void child_survive_crashes(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

	for (size_t i = 0; i < COUNT_OF(fatal); i++)
		sigaction(fatal[i], &(struct sigaction){ .sa_handler = on_crash }, NULL);
	memory_set_exit_hook(stop_this_thread);
}

bool child_has_survived_crash(void)
{
	return atomic_load(&has_crashed);
}

static void forward_signal(const struct child *child, int signal_number)
{
	char answer = 0;
	bool was_for_group = send_byte(child->sentinel_fd, (char)signal_number) &&
			     receive_byte(child->sentinel_fd, &answer, ANSWER_TIMEOUT_MS) &&
			     answer == signal_number;

	if (!was_for_group || getpgid(child->pid) != getpgrp())
		kill(child->pid, signal_number);
}

/* Whether the command has exited. Reaps adopted orphans, but not other threads' children. */
static bool has_ended(struct child *child)
{
	for (;;) {
		child->end.si_pid = 0;
		waitid(P_ALL, 0, &child->end, WEXITED | WNOHANG | WNOWAIT | __WNOTHREAD);
		if (!child->end.si_pid || child->end.si_pid == child->pid)
			return child->end.si_pid != 0;
		if (child->end.si_pid == child->sentinel_pid)
			child->sentinel_pid = -1;
		waitpid(child->end.si_pid, NULL, 0);
	}
}

void child_wait(struct child *child)
{
	while (!has_ended(child)) {
		int signal_number = sigwaitinfo(&child->signals, NULL);

		if (signal_number > 0 && signal_number != SIGCHLD)
			forward_signal(child, signal_number);
	}
}

static bool has_children(void)
{
	pid_t pid;

	do
		pid = waitpid(-1, NULL, WNOHANG | __WNOTHREAD);
	while (pid > 0);
	return pid == 0;
}

bool child_reap(struct child *child)
{
	if (child->sentinel_pid > 0) {
		kill(child->sentinel_pid, SIGKILL);
		waitpid(child->sentinel_pid, NULL, 0);
		child->sentinel_pid = -1;
	}
	return has_children();
}

void child_wait_for_orphans(const struct child *child)
{
	while (has_children()) {
		int signal_number = sigwaitinfo(&child->signals, NULL);

		if (signal_number == SIGHUP || signal_number == SIGINT ||
		    signal_number == SIGQUIT || signal_number == SIGTERM)
			return;
	}
}

int child_propagate_exit(const struct child *child)
{
	int status = child->end.si_status;
	sigset_t fatal;

	if (child->end.si_code == CLD_EXITED)
		return status;
	prctl(PR_SET_DUMPABLE, 0); /* any core file is the command's */
	signal(status, SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, status);
	pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
	raise(status);
	return STATUS_SIGNALLED + status;
}
