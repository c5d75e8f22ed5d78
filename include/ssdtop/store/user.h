/* The user whose files ssdtop keeps: under sudo, the invoking user. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/base/memory.h"

#include <stdbool.h>
#include <sys/types.h>

enum user_dir { USER_CONFIG, USER_STATE };

/* Each returns "" if unknown. */
const char *user_home(void);
const char *user_login(struct arena *arena); /* may block */

uid_t user_sudo_uid(void); /* 0 unless under sudo */

/* The path of `name` in ssdtop's XDG config or state directory. NULL if the user has no home. */
const char *user_path(struct arena *arena, enum user_dir dir, const char *name);

/* False while those directories hang, as on a dead network mount. Only the first call waits for
 * them, with a short timeout. */
bool user_dirs_answer(void);

/* Runs a callback that makes a periodic syscall in those directories. On FUSE it uses
 * run_in_child(), since a server that hangs later would block the caller forever. */
void user_dirs_call(void (*call)(void *), void *argument);

/* Shortens the home directory to "~", since users post ssdtop's output. */
const char *user_path_shown(struct arena *arena, const char *path);

/* Between these two calls, the calling thread has the user's uid and groups; other threads are
 * unaffected. They do not nest. On failure nothing has changed, and the caller must not touch the
 * files. */
int user_rights_begin(struct error *err);
void user_rights_end(void);

/* Under sudo, takes the user's ids for good; false if that fails. For a child between fork and
 * exec, whose parent has called user_sudo_uid(). */
bool user_drop_root(void);

/* Calls `create` as the user, so that they own the file, and again as root if permission is denied.
 * `create` returns a negative errno on failure. */
int user_first_then_root(int (*create)(const void *), const void *argument);
