#include "internal.h"

#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"

#include <errno.h>
#include <stdlib.h>

/* The list is redrawn this often while recordings are being read. */
#define READ_STEP_S 0.5

/* A request to the worker, and what it read. */
struct recording_fetch {
	char name[64];           /* of the recording to replay; empty: list them */
	struct catalog *catalog; /* NULL to list the directory, or a copy to read more of */
	struct app *app;
	struct recording *recording;
	struct error err;
};

static bool has_sample(const struct recording *recording, struct error *err)
{
	struct recording *copy = recording_copy(recording);
	const struct sample *sample;
	int status = copy ? recording_next(copy, &sample, err) : 0;

	recording_close(copy);
	if (status == 0)
		error_set(err, -ENODATA, "it holds no sample, so there is nothing to replay");
	return status > 0;
}

static void open_replay(struct recording_fetch *fetch)
{
	fetch->recording = catalog_open_recording(fetch->name, &fetch->err);
	if (!fetch->recording || !has_sample(fetch->recording, &fetch->err))
		return;

	struct app *app = xcalloc(1, sizeof(*app));

	if (playback_start(app, fetch->recording, &fetch->err) < 0) {
		free(app);
		return;
	}
	app->is_nested = true;
	fetch->app = app;
}

static void read_files(void *argument)
{
	struct recording_fetch *fetch = argument;

	if (*fetch->name)
		open_replay(fetch);
	else if (fetch->catalog)
		catalog_read_more(fetch->catalog, READ_STEP_S);
	else
		fetch->catalog = catalog_open(&fetch->err);
}

static void free_replay(struct app *app, struct recording *recording)
{
	if (app)
		app_release(app);
	free(app);
	recording_close(recording);
}

static void free_fetch(void *argument)
{
	struct recording_fetch *fetch = argument;

	catalog_free(fetch->catalog);
	free_replay(fetch->app, fetch->recording);
	free(fetch);
}

static void stop_fetching(struct recording_browser *browser)
{
	task_drop(browser->task, free_fetch);
	browser->task = NULL;
}

static void close_replay(struct recording_browser *browser)
{
	free_replay(browser->replay_app, browser->recording);
	browser->replay_app = NULL;
	browser->recording = NULL;
}

void recording_browser_list(struct recording_browser *browser)
{
	browser->wants_list = true;
}

void recording_browser_replay(struct recording_browser *browser, const char *name)
{
	stop_fetching(browser);
	browser->failure.code = 0;
	text_copy(browser->wanted_name, sizeof(browser->wanted_name), name);
}

void recording_browser_end_replay_if_quit(struct recording_browser *browser)
{
	if (browser->replay_app && browser->replay_app->quitting)
		close_replay(browser);
}

void recording_browser_close(struct recording_browser *browser)
{
	stop_fetching(browser);
	close_replay(browser);
	catalog_free(browser->catalog);
	*browser = (struct recording_browser){ 0 };
}

const struct catalog_entry *recording_browser_selection(const struct recording_browser *browser)
{
	const struct catalog *catalog = browser->catalog;

	return catalog && (size_t)browser->rows.selected < catalog->count
		       ? &catalog->entries[browser->rows.selected]
		       : NULL;
}

static void start_fetching(struct recording_browser *browser)
{
	struct recording_fetch *fetch = xcalloc(1, sizeof(*fetch));

	text_copy(fetch->name, sizeof(fetch->name), browser->wanted_name);
	if (!*fetch->name && !browser->wants_list)
		fetch->catalog = catalog_copy(browser->catalog);
	browser->fetching = fetch;
	browser->task = task_start(read_files, fetch);
	if (browser->task)
		return;
	free_fetch(fetch);
	browser->wanted_name[0] = '\0';
	error_set(&browser->failure, -EAGAIN, "cannot start a thread; raise 'ulimit -u'");
}

int recording_browser_poll_fd(struct recording_browser *browser)
{
	bool has_work = *browser->wanted_name || browser->wants_list ||
			(browser->catalog && browser->catalog->unread_count);

	if (has_work && !browser->task && !browser->replay_app)
		start_fetching(browser);
	return browser->task ? task_fd(browser->task) : -1;
}

/* The selection stays on its recording. */
static void set_catalog(struct recording_browser *browser, struct catalog *catalog)
{
	const struct catalog_entry *selected = recording_browser_selection(browser);

	for (size_t i = 0; selected && browser->rows.selected && i < catalog->count; i++) {
		if (text_equal(catalog->entries[i].name, selected->name))
			browser->rows.selected = (int)i;
	}
	catalog_free(browser->catalog);
	browser->catalog = catalog;
}

void recording_browser_update(struct recording_browser *browser)
{
	struct recording_fetch *fetch = browser->fetching;

	if (!browser->task || !task_wait(browser->task, 0))
		return;
	if (fetch->err.code)
		browser->failure = fetch->err;
	if (*fetch->name)
		browser->wanted_name[0] = '\0';
	else
		browser->wants_list = false;
	if (fetch->catalog)
		set_catalog(browser, fetch->catalog);
	fetch->catalog = NULL;
	if (fetch->app) {
		browser->replay_app = fetch->app;
		browser->recording = fetch->recording;
		fetch->app = NULL;
		fetch->recording = NULL;
	}
	stop_fetching(browser);
}
