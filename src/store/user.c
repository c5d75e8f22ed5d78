#include "ssdtop/store/user.h"

#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/sys/child.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_GROUPS 1024
#define FUSE_SUPER_MAGIC 0x65735546 /* older kernel headers lack it */
#define NO_GROUP 65534
#define DIR_TIMEOUT_MS 1500

/* Raw syscalls, since the libc wrappers would change the ids of every thread. */
#ifdef SYS_setresuid32
enum { SET_UID = SYS_setresuid32, SET_GID = SYS_setresgid32, SET_GROUPS = SYS_setgroups32 };
#else
enum { SET_UID = SYS_setresuid, SET_GID = SYS_setresgid, SET_GROUPS = SYS_setgroups };
#endif

struct user_account {
	uid_t uid;
	gid_t gid, groups[MAX_GROUPS];
	int group_count;
	char name[LOGIN_NAME_MAX], home[PATH_MAX]; /* empty if there is none */
};

/* Set once, by find_accounts(): the process's account, and that of the user who ran sudo. */
static struct user_account self, invoker;
static bool under_sudo;

static _Atomic bool is_on_fuse;
static struct task *pending_ping; /* set if the first ping timed out */

static bool read_id(const char *variable, unsigned *id)
{
	const char *text = getenv(variable);
	uint64_t number;

	if (!text || !parse_count(text, &number) || number >= UINT_MAX)
		return false;
	*id = (unsigned)number;
	return true;
}

static bool is_absolute(const char *path)
{
	return path && path[0] == '/';
}

static void look_up_account(struct user_account *account, bool with_groups)
{
	struct passwd entry, *found = NULL;
	char buffer[16 * KIB];

	if (getpwuid_r(account->uid, &entry, buffer, sizeof(buffer), &found) != 0 || !found)
		return;
	text_copy(account->name, sizeof(account->name), entry.pw_name);
	if (is_absolute(entry.pw_dir))
		text_copy(account->home, sizeof(account->home), entry.pw_dir);
	if (!with_groups)
		return;
	account->gid = entry.pw_gid;
	account->group_count = MAX_GROUPS;
	if (getgrouplist(entry.pw_name, entry.pw_gid, account->groups, &account->group_count) < 0)
		account->group_count = MAX_GROUPS;
}

static void find_accounts(void)
{
	const char *home = getenv("HOME");
	struct stat status;

	self.uid = geteuid();
	under_sudo = self.uid == 0 && read_id("SUDO_UID", &invoker.uid) && invoker.uid != 0;
	if (!under_sudo && is_absolute(home))
		text_copy(self.home, sizeof(self.home), home);
	else
		look_up_account(&self, false);
	if (!under_sudo)
		return;
	self.gid = getegid();
	self.group_count = getgroups(MAX_GROUPS, self.groups);
	if (!read_id("SUDO_GID", &invoker.gid))
		invoker.gid = NO_GROUP;
	look_up_account(&invoker, true);
	/* sudo usually sets HOME to root's, but may have kept the user's own choice. */
	if (is_absolute(home) && stat(home, &status) == 0 && status.st_uid == invoker.uid)
		text_copy(invoker.home, sizeof(invoker.home), home);
}

static const struct user_account *user(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_accounts);
	return under_sudo ? &invoker : &self;
}

const char *user_home(void)
{
	return user()->home;
}

const char *user_login(struct arena *arena)
{
	struct user_account *account = arena_alloc(arena, sizeof(*account));

	account->uid = user()->uid;
	look_up_account(account, false);
	return account->name;
}

uid_t user_sudo_uid(void)
{
	return user() == &self ? 0 : invoker.uid;
}

static bool is_within(const char *path, const char *dir)
{
	return dir[0] && text_starts_with(path, dir) && path[strlen(dir)] == '/';
}

const char *user_path(struct arena *arena, enum user_dir dir, const char *name)
{
	static const struct {
		const char *variable, *in_home;
	} dirs[] = {
		[USER_CONFIG] = { "XDG_CONFIG_HOME", ".config" },
		[USER_STATE] = { "XDG_STATE_HOME", ".local/state" },
	};
	const char *home = user()->home, *xdg_dir = getenv(dirs[dir].variable);

	/* After `sudo -i`, root's own profile may have set the variable. */
	if (is_absolute(xdg_dir) && !(under_sudo && is_within(xdg_dir, self.home)))
		return arena_printf(arena, "%s/ssdtop/%s", xdg_dir, name);
	if (!home[0])
		return NULL;
	return arena_printf(arena, "%s/%s/ssdtop/%s", home, dirs[dir].in_home, name);
}

/* The kernel may answer other syscalls from its caches, but statfs always goes to the server. */
static void ping_dir(void *path)
{
	struct statfs status;

	if ((statfs(path, &status) == 0 || statfs(user()->home, &status) == 0) &&
	    status.f_type == FUSE_SUPER_MAGIC)
		is_on_fuse = true;
}

void user_dirs_call(void (*call)(void *), void *argument)
{
	if (is_on_fuse)
		run_in_child(call, argument);
	else
		call(argument);
}

static void ping_dirs(void *unused)
{
	struct arena *arena = arena_new();

	(void)unused;
	for (enum user_dir dir = USER_CONFIG; dir <= USER_STATE; dir++) {
		const char *path = user_path(arena, dir, "");

		if (path)
			run_in_child(ping_dir, (void *)path);
	}
	arena_free(arena);
}

static void start_ping(void)
{
	struct task *task = task_start(ping_dirs, NULL);

	if (task && task_wait(task, DIR_TIMEOUT_MS))
		task_drop(task, NULL);
	else
		pending_ping = task;
}

bool user_dirs_answer(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_ping);
	return !pending_ping || task_wait(pending_ping, 0);
}

const char *user_path_shown(struct arena *arena, const char *path)
{
	const char *home = user()->home;

	return is_within(path, home) ? arena_printf(arena, "~%s", path + strlen(home)) : path;
}

/* Only the effective ids change: that drops all capabilities, but does not let the user signal this
 * process. */
int user_rights_begin(struct error *err)
{
	if (user() == &self)
		return 0;
	if (syscall(SET_GROUPS, invoker.group_count, invoker.groups) == 0 &&
	    syscall(SET_GID, -1, invoker.gid, -1) == 0 &&
	    syscall(SET_UID, -1, invoker.uid, -1) == 0)
		return 0;
	user_rights_end();
	return error_set(err, -EPERM, "root cannot act as user %u here; run it without sudo",
			 invoker.uid);
}

void user_rights_end(void)
{
	if (user() == &self)
		return;
	syscall(SET_UID, -1, self.uid, -1);
	syscall(SET_GID, -1, self.gid, -1);
	syscall(SET_GROUPS, self.group_count, self.groups);
}

bool user_drop_root(void)
{
	return user() == &self || (syscall(SET_GROUPS, invoker.group_count, invoker.groups) == 0 &&
				   syscall(SET_GID, invoker.gid, invoker.gid, invoker.gid) == 0 &&
				   syscall(SET_UID, invoker.uid, invoker.uid, invoker.uid) == 0);
}

int user_first_then_root(int (*create)(const void *), const void *argument)
{
	if (user() == &self || user_rights_begin(NULL))
		return create(argument);

	int result = create(argument);

	user_rights_end();
	return result == -EACCES || result == -EPERM ? create(argument) : result;
}
