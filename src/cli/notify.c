#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/text.h"
#include "ssdtop/store/user.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* It cannot be left running: Steam counts a game as running until its last process has ended. */
#define TIMEOUT_S 1.5
#define KILL_TIMEOUT_S 0.1
#define WAIT_STEP_MS 10

struct environment {
	struct arena *arena;
	char **entries;
	size_t count;
};

/* A NULL or empty value removes the variable. */
static void set_variable(struct environment *environment, const char *name, const char *value)
{
	const char *prefix = arena_printf(environment->arena, "%s=", name);
	size_t kept = 0;

	for (size_t i = 0; i < environment->count; i++) {
		if (!text_starts_with(environment->entries[i], prefix))
			environment->entries[kept++] = environment->entries[i];
	}
	environment->count = kept;
	if (value && value[0])
		environment->entries[environment->count++] =
			arena_printf(environment->arena, "%s%s", prefix, value);
}

static char **make_environment(struct arena *arena)
{
	enum { MAX_ADDED = 4 };
	struct environment environment = { .arena = arena };
	uid_t uid = user_sudo_uid();

	while (environ[environment.count])
		environment.count++;
	environment.entries =
		arena_alloc(arena, (environment.count + MAX_ADDED + 1) * sizeof(char *));
	memcpy(environment.entries, environ, environment.count * sizeof(char *));
	/* Steam preloads its overlay and puts its runtime's old libraries first. It keeps the path
	 * that it was started with. */
	set_variable(&environment, "LD_PRELOAD", NULL);
	set_variable(&environment, "LD_LIBRARY_PATH", getenv("SYSTEM_LD_LIBRARY_PATH"));
	/* In the C locale, which Steam sets, GLib rejects arguments that are not ASCII. */
	set_variable(&environment, "LC_ALL", "C.UTF-8");
	if (uid) {
		/* Without an address, GLib looks for the session bus in this directory. */
		set_variable(&environment, "XDG_RUNTIME_DIR",
			     arena_printf(arena, "/run/user/%u", uid));
		set_variable(&environment, "HOME", user_home());
		if (strstr(getenv("DBUS_SESSION_BUS_ADDRESS") ?: "", "=/run/user/0/"))
			set_variable(&environment, "DBUS_SESSION_BUS_ADDRESS", NULL);
	}
	environment.entries[environment.count] = NULL;
	return environment.entries;
}

/* notify-send expands backslash escapes in the body, and the server then reads it as markup. */
static char *escape_body(struct arena *arena, const char *body)
{
	char *clean = arena_strdup(arena, body);
	char *markup = text_escape_markup(text_clean(clean, strlen(clean) + 1, clean));
	char *escaped = arena_alloc(arena, 2 * strlen(markup) + 1), *end = escaped;

	for (const char *at = markup; *at; at++) {
		if (*at == '\\')
			*end++ = '\\';
		*end++ = *at;
	}
	free(markup);
	return escaped;
}

/* The parent has threads, so this must not allocate. */
static _Noreturn void exec_notifier(const char *const *argv, char **environment)
{
	int null_fd = open("/dev/null", O_RDWR);
	sigset_t none;

	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null_fd, fd);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (user_drop_root())
		execvpe(argv[0], (char *const *)argv, environment);
	_exit(STATUS_FAILED);
}

static bool reap_within(pid_t pid, double timeout_s)
{
	double deadline_s = clock_monotonic_s() + timeout_s;

	while (waitpid(pid, NULL, WNOHANG) == 0) {
		if (clock_monotonic_s() >= deadline_s)
			return false;
		poll(NULL, 0, WAIT_STEP_MS);
	}
	return true;
}

void notify_desktop(const char *title, const char *body)
{
	struct arena *arena = arena_new();
	const char *argv[] = { "notify-send",
			       "--app-name=ssdtop",
			       "--icon=drive-harddisk",
			       "--",
			       title,
			       escape_body(arena, body),
			       NULL };
	char **environment = make_environment(arena);
	pid_t pid = fork();

	if (pid == 0)
		exec_notifier(argv, environment);
	if (pid > 0 && !reap_within(pid, TIMEOUT_S)) {
		kill(pid, SIGKILL);
		kill(-pid, SIGKILL);
		reap_within(pid, KILL_TIMEOUT_S);
	}
	arena_free(arena);
}
