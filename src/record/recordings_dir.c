/* The default directory of recordings. Only files with a name in ssdtop's own pattern are touched.
 */
#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/write_all.h"
#include "ssdtop/record/recordings_dir.h"
#include "ssdtop/store/files.h"
#include "ssdtop/store/user.h"
#include "ssdtop/topology/format.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DIR_NAME "recordings"
#define LIMIT_NAME "recordings-limit"
#define FAILURE_NAME "record-failure"
#define DEFAULT_LIMIT_BYTES (512 * MIB)
#define TWO_DIGITS "[0-9][0-9]"
#define DATED_NAME                                                                                 \
	TWO_DIGITS TWO_DIGITS "-" TWO_DIGITS "-" TWO_DIGITS "_" TWO_DIGITS "-" TWO_DIGITS          \
			      "-" TWO_DIGITS "?(_+([0-9]))" RECORDING_SUFFIX
#define MAX_FILES_PER_SECOND 100

/* Several files may be written at once, and a thread may outlive its recorder. */
static struct {
	pthread_mutex_t lock;
	char *text; /* NULL: nothing to report */
} deletions = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* Not 0 where this run's limit could not be stored. */
static _Atomic uint64_t unstored_limit_bytes;

static int compare_newest(const void *a, const void *b)
{
	const struct recording_file *x = a, *y = b;
	struct timespec first = x->status.st_mtim, second = y->status.st_mtim;

	return COMPARE(second.tv_sec, first.tv_sec) ?: COMPARE(second.tv_nsec, first.tv_nsec) ?: strcmp(y->name, x->name);
}

/* The newest first. */
static struct recording_file *list_recordings(struct arena *arena, int dir_fd, const char *path,
					      size_t *count)
{
	DIR *dir = dir_list(dir_fd, path);
	struct recording_file *entries = NULL;
	struct stat status;

	*count = 0;
	for (const struct dirent *file; dir && (file = readdir(dir));) {
		if (fnmatch(DATED_NAME, file->d_name, FNM_EXTMATCH) == 0 &&
		    fstatat(dirfd(dir), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    S_ISREG(status.st_mode) && status.st_size)
			*ARENA_PUSH(arena, entries, *count) =
				(struct recording_file){ arena_strdup(arena, file->d_name),
							 status };
	}
	if (dir)
		closedir(dir);
	if (entries)
		qsort(entries, *count, sizeof(*entries), compare_newest);
	return entries;
}

const char *recordings_dir(struct arena *arena)
{
	return user_path(arena, USER_STATE, DIR_NAME);
}

int recordings_list(struct arena *arena, struct recording_file **files, size_t *count)
{
	const char *dir = recordings_dir(arena);

	*count = 0;
	if (!dir)
		return 0;
	if (faccessat(AT_FDCWD, dir, R_OK | X_OK, AT_EACCESS) != 0)
		return errno == ENOENT || errno == ENOTDIR ? 0 : -errno;
	*files = list_recordings(arena, AT_FDCWD, dir, count);
	return 0;
}

static bool is_locked(int fd)
{
	return flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool recordings_is_being_written(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	bool is_written = fd >= 0 && is_locked(fd);

	if (fd >= 0)
		close(fd);
	return is_written;
}

/* In the state directory, or else in the runtime directory, as the first may be the one that is
 * unwritable. */
static const char *failure_path(struct arena *arena, bool is_in_runtime)
{
	const char *path = user_path(arena, USER_STATE, FAILURE_NAME);
	const char *runtime = getenv("XDG_RUNTIME_DIR");

	if (!is_in_runtime)
		return path;
	return path && text_starts_with(runtime, "/")
		       ? arena_printf(arena, "%s/ssdtop-" FAILURE_NAME "-%" PRIx64, runtime,
				      hash_text(HASH_START, path))
		       : NULL;
}

/* Not atomically: on a full disk, an empty file still has an mtime. Returns whether one was
 * created. */
static bool replace_failure(const char *path, const char *cause)
{
	const char *name;
	int dir_fd = path ? dir_open_parent(path, cause != NULL, &name) : -1, fd = -1;

	if (dir_fd < 0)
		return false;
	unlinkat(dir_fd, name, 0);
	if (cause)
		fd = openat(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	close(dir_fd);
	if (fd < 0)
		return false;
	write_all(fd, cause, strlen(cause));
	close(fd);
	return true;
}

void recordings_set_failure(const char *cause)
{
	if (!user_dirs_answer() || user_rights_begin(NULL))
		return;

	struct arena *arena = arena_new();
	bool is_stored = replace_failure(failure_path(arena, false), cause);

	replace_failure(failure_path(arena, true), is_stored ? NULL : cause);
	arena_free(arena);
	user_rights_end();
}

static int check_no_later_failure(struct arena *arena, const char *path,
				  const struct recording_file *latest, const char *latest_path,
				  struct error *err)
{
	struct stat status;
	struct text_file cause;

	if (!path || stat(path, &status) != 0 ||
	    (latest && timespec_ns(status.st_mtim) < timespec_ns(latest->status.st_mtim)))
		return 0;

	bool has_cause = user_file_read(arena, path, &cause, NULL) == 0 && *cause.text;

	return error_set(err, -ECANCELED, "the last 'ssdtop record', at %s, could not record%s%s",
			 format_date((double)status.st_mtime).text,
			 has_cause ? arena_printf(arena, " (%.300s)", cause.text) : "",
			 latest ? arena_printf(arena, "; the recording before that is %s",
					       user_path_shown(arena, latest_path))
				: "");
}

const char *recordings_latest(struct arena *arena, struct error *err)
{
	const char *dir = recordings_dir(arena);
	size_t count = 0;
	const struct recording_file *latest =
		dir ? list_recordings(arena, AT_FDCWD, dir, &count) : NULL;
	const char *path = latest ? arena_printf(arena, "%s/%s", dir, latest->name) : NULL;

	if (check_no_later_failure(arena, failure_path(arena, false), latest, path, err) ||
	    check_no_later_failure(arena, failure_path(arena, true), latest, path, err))
		return NULL;
	if (!path)
		error_set(err, -ENOENT,
			  "there is no recording in %.300s; name a file, or make one with 'ssdtop "
			  "record'",
			  dir ? user_path_shown(arena, dir) : "a home folder");
	return path;
}

static char *limit_text(struct arena *arena, const char *old, void *limit_bytes, struct error *err)
{
	(void)old;
	(void)err;
	return arena_printf(arena, "%" PRIu64 "\n", *(const uint64_t *)limit_bytes);
}

int recordings_set_limit(uint64_t limit_bytes, struct error *err)
{
	struct arena *arena = arena_new();
	const char *path = user_path(arena, USER_STATE, LIMIT_NAME);
	struct error cause = { -ENOENT, "there is no home folder that answers" };
	bool is_stored = path && user_dirs_answer() &&
			 user_file_edit(path, limit_text, &limit_bytes, &cause) == 0;

	arena_free(arena);
	unstored_limit_bytes = is_stored ? 0 : limit_bytes;
	return is_stored ? 0
			 : error_set(err, cause.code,
				     "--keep holds for this run only, as it cannot be stored: %s",
				     cause.text);
}

static void add_to_deletions(struct arena *arena, const char *sentence)
{
	pthread_mutex_lock(&deletions.lock);
	if (!text_equal(deletions.text, sentence)) {
		char *text = xstrdup(format_join(arena, deletions.text ?: "", "; ", sentence));

		free(deletions.text);
		deletions.text = text;
	}
	pthread_mutex_unlock(&deletions.lock);
}

char *recordings_take_deletions(void)
{
	pthread_mutex_lock(&deletions.lock);

	char *text = deletions.text;

	deletions.text = NULL;
	pthread_mutex_unlock(&deletions.lock);
	return text;
}

/* If the limit cannot be read, nothing is deleted. */
static uint64_t read_limit_bytes(struct arena *arena)
{
	const char *path = user_path(arena, USER_STATE, LIMIT_NAME);
	uint64_t bytes = unstored_limit_bytes;
	struct error cause = { -EINVAL, "it holds no size" };
	struct text_file file;
	static atomic_flag is_reported = ATOMIC_FLAG_INIT;

	if (bytes)
		return bytes;
	if (access(path, F_OK) != 0 && errno == ENOENT)
		return DEFAULT_LIMIT_BYTES;
	if (user_file_read(arena, path, &file, &cause) == 0 &&
	    parse_size(text_trim(file.text), &bytes) && bytes)
		return bytes;
	if (!atomic_flag_test_and_set(&is_reported))
		add_to_deletions(
			arena,
			arena_printf(
				arena,
				"all recordings are kept, as the limit in %s cannot be read: %s",
				user_path_shown(arena, path), cause.text));
	return UINT64_MAX;
}

static bool remove_unless_in_use(int dir_fd, const char *name)
{
	int fd = openat(dir_fd, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	if (fd < 0)
		return false;

	bool is_removed = !is_locked(fd) && unlinkat(dir_fd, name, 0) == 0;

	close(fd);
	return is_removed;
}

static void prune(struct arena *arena, int dir_fd, uint64_t limit_bytes)
{
	size_t count, removed = 0;
	const struct recording_file *entries = list_recordings(arena, dir_fd, ".", &count);
	struct text_stream names;
	FILE *out = text_stream_open(&names);
	uint64_t bytes = 0;

	for (size_t i = 0; i < count; i++) {
		bytes += (uint64_t)entries[i].status.st_size;
		if (bytes > limit_bytes && remove_unless_in_use(dir_fd, entries[i].name))
			fprintf(out, "%s%s", removed++ ? ", " : "", entries[i].name);
	}

	char *text = text_stream_close(&names, &count);

	if (removed)
		add_to_deletions(arena, arena_printf(arena,
						     "deleted %zu old recording%s to stay within "
						     "%s, which 'record --keep' sets: %s",
						     removed, removed == 1 ? "" : "s",
						     format_size((double)limit_bytes).text, text));
	free(text);
}

void default_dir_prune(int dir_fd)
{
	struct arena *arena = arena_new();
	uint64_t limit_bytes = read_limit_bytes(arena);

	if (user_rights_begin(NULL) == 0) {
		prune(arena, dir_fd, limit_bytes);
		user_rights_end();
	}
	arena_free(arena);
}

static int create_dated(struct destination *destination, const char *dir, double unix_time_s)
{
	time_t whole = (time_t)unix_time_s;
	struct tm local = { 0 };
	int fd = -EEXIST;

	localtime_r(&whole, &local);
	for (int number = 1; number <= MAX_FILES_PER_SECOND && fd == -EEXIST; number++) {
		char name[64];

		strftime(name, sizeof(name), "%Y-%m-%d_%H-%M-%S", &local);
		if (number > 1)
			text_append(name, sizeof(name), "_%d", number);
		text_append(name, sizeof(name), RECORDING_SUFFIX);
		fd = openat(destination->dir_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			    0644);
		if (fd < 0)
			fd = -errno;
		else
			text_append(destination->path, sizeof(destination->path), "%s/%s", dir,
				    name);
	}
	return fd;
}

static int create_in(struct arena *arena, struct destination *destination, const char *dir,
		     double unix_time_s, struct error *err)
{
	if (user_rights_begin(err))
		return err->code;
	destination->fd = destination->dir_fd = dir_open(dir, true);
	if (destination->dir_fd >= 0)
		destination->fd = create_dated(destination, dir, unix_time_s);
	user_rights_end();
	if (destination->fd < 0)
		return error_set(err, destination->fd, "cannot write in %.300s: %s; name a file",
				 user_path_shown(arena, dir), dir_strerror(destination->fd));
	flock(destination->fd, LOCK_EX | LOCK_NB);
	destination->is_own_file = true;
	return 0;
}

int default_dir_create_file(struct destination *destination, double unix_time_s, struct error *err)
{
	struct arena *arena = arena_new();
	const char *dir = recordings_dir(arena);
	int failure = dir ? create_in(arena, destination, dir, unix_time_s, err)
			  : error_set(err, -ENOENT,
				      "there is no home folder to record into; set HOME, or "
				      "name a file");

	arena_free(arena);
	return failure;
}
