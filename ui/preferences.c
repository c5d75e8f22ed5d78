#include "internal.h"

#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>
#include <stdlib.h>

#define LOAD_WAIT_MS 250 /* then the screen opens, and the values follow */
#define CLOSE_TIMEOUT_MS 2000
#define MIN_ZOOM_S 0.001
#define MAX_ZOOM_S 3600
#define MAX_APPLIED_ZOOM_S 64 /* the hour of history then fills a narrow graph */

static const char *const no_yes[] = { "no", "yes", NULL };
static const char *const graph_names[GRAPH_COUNT + 1] = {
	[GRAPH_THROUGHPUT] = "throughput",
	[GRAPH_LATENCY] = "latency",
	[GRAPH_IOPS] = "iops",
	[GRAPH_QUEUE] = "queue",
};
static const char *const sort_names[PROCESS_KEY_COUNT + 1] = {
	[BY_ACTIVITY] = "activity",
	[BY_READ] = "read",
	[BY_WRITE] = "write",
	[BY_READ_TOTAL] = "read-total",
	[BY_WRITE_TOTAL] = "write-total",
	[BY_NAME] = "name",
	[BY_PID] = "pid",
	[BY_USER] = "user",
	[BY_DRIVE] = "drive",
};

/* A value is an index in `names`, or for the zoom its level. */
static const struct preference {
	const char *key;
	const char *const *names;
	bool is_live_only; /* a replay chooses its own */
} table[PREFERENCE_COUNT] = {
	[PANEL_DRIVES] = { "show_drives", no_yes, false },
	[PANEL_GRAPHS] = { "show_graphs", no_yes, false },
	[PANEL_PROCESSES] = { "show_processes", no_yes, false },
	[PREFERENCE_GRAPH] = { "graph", graph_names, true },
	[PREFERENCE_ZOOM] = { "zoom_s", NULL, true },
	[PREFERENCE_SORT] = { "sort", sort_names, false },
	[PREFERENCE_SORT_REVERSED] = { "sort_reversed", no_yes, false },
};

struct settings_job {
	bool is_load;
	struct settings_entry entries[PREFERENCE_COUNT];
	struct error err;
};

struct preference_values preferences_of(const struct app *app)
{
	struct preference_values now = { {
		[PREFERENCE_GRAPH] = app->first_graph,
		[PREFERENCE_ZOOM] = app->timeline.zoom,
		[PREFERENCE_SORT] = (int)app->process_view.order.key,
		[PREFERENCE_SORT_REVERSED] = app->process_view.order.is_reversed,
	} };

	for (int panel = 0; panel < PANEL_COUNT; panel++)
		now.values[panel] = !(app->hidden_panels & 1U << panel);
	return now;
}

static void set_values(struct app *app, const int *values)
{
	app->first_graph = values[PREFERENCE_GRAPH];
	app->timeline.zoom = values[PREFERENCE_ZOOM];
	app->process_view.order.key = (enum process_key)values[PREFERENCE_SORT];
	app->process_view.order.is_reversed = values[PREFERENCE_SORT_REVERSED];
	app->hidden_panels = 0;
	for (int panel = 0; panel < PANEL_COUNT; panel++)
		app->hidden_panels |= values[panel] ? 0 : 1U << panel;
}

void preferences_share(struct app *to, const struct app *from)
{
	struct preference_values own = preferences_of(to), other = preferences_of(from);

	for (int id = 0; id < PREFERENCE_COUNT; id++) {
		if (!table[id].is_live_only)
			own.values[id] = other.values[id];
	}
	set_values(to, own.values);
}

/* The file has the time that a point covers, which does not depend on --interval. */
static int parse_zoom(const char *text, double interval_s)
{
	double point_s;

	if (!parse_duration(text, &point_s) || point_s < MIN_ZOOM_S || point_s > MAX_ZOOM_S)
		return -1;
	return timeline_zoom_for(fmin(point_s, MAX_APPLIED_ZOOM_S), interval_s);
}

/* -1 for a bad one. */
static int parse_value(const struct app *app, int id, const char *text)
{
	if (id == PREFERENCE_ZOOM)
		return parse_zoom(text, app->timeline.interval_s);
	for (int i = 0; table[id].names[i]; i++) {
		if (text_equal(table[id].names[i], text))
			return i;
	}
	return -1;
}

static void set_unsaved(struct preferences *preferences, const struct app *app, int id)
{
	char *text = preferences->unsaved[id].value;
	int value = preferences_of(app).values[id];

	if (id == PREFERENCE_ZOOM)
		snprintf(text, SETTINGS_VALUE_SIZE, "%g", ldexp(app->timeline.interval_s, value));
	else
		text_copy(text, SETTINGS_VALUE_SIZE, table[id].names[value]);
	preferences->has_unsaved = true;
}

/* What the user has changed in the meantime stays. */
static void apply(struct preferences *preferences, struct app *app,
		  const struct settings_entry *entries)
{
	struct preference_values now = preferences_of(app);

	for (int id = 0; id < PREFERENCE_COUNT; id++) {
		int value = parse_value(app, id, entries[id].value);

		if (value >= 0 && !*preferences->unsaved[id].value &&
		    !(app->replay && table[id].is_live_only))
			now.values[id] = value;
	}
	set_values(app, now.values);
	/* Two screens may each have hidden some. */
	preferences->hid_all_panels = app->hidden_panels == (1U << PANEL_COUNT) - 1;
	if (preferences->hid_all_panels)
		app->hidden_panels = 0;
}

static void run_job(void *argument)
{
	struct settings_job *job = argument;

	if (job->is_load)
		settings_load(job->entries, PREFERENCE_COUNT);
	else
		settings_save(job->entries, PREFERENCE_COUNT, &job->err);
}

static void set_failure(struct preferences *preferences, const char *cause)
{
	if (!*preferences->failure)
		text_append(preferences->failure, sizeof(preferences->failure),
			    "Settings not saved: %s.", cause);
}

static void start_job(struct preferences *preferences, bool is_load)
{
	struct settings_job *job = xcalloc(1, sizeof(*job));

	job->is_load = is_load;
	for (int id = 0; id < PREFERENCE_COUNT; id++) {
		job->entries[id] = preferences->unsaved[id];
		job->entries[id].key = table[id].key;
		preferences->unsaved[id].value[0] = '\0';
	}
	preferences->has_unsaved = false;
	preferences->job = job;
	preferences->task = task_start(run_job, job);
	if (preferences->task)
		return;
	free(job);
	if (!is_load)
		set_failure(preferences, "cannot start a thread");
}

/* One job at a time, so that changes reach the file in their order. */
static void advance(struct preferences *preferences, struct app *app, int timeout_ms)
{
	if (preferences->task && task_wait(preferences->task, timeout_ms)) {
		if (preferences->job->is_load)
			apply(preferences, app, preferences->job->entries);
		else if (preferences->job->err.code)
			set_failure(preferences, preferences->job->err.text);
		task_drop(preferences->task, free);
		preferences->task = NULL;
	}
	if (!preferences->task && preferences->has_unsaved)
		start_job(preferences, false);
}

void preferences_load(struct preferences *preferences, struct app *app)
{
	preferences->is_used = true;
	start_job(preferences, true);
	advance(preferences, app, LOAD_WAIT_MS);
}

void preferences_note_changes(struct preferences *preferences, const struct app *app,
			      const struct preference_values *before)
{
	struct preference_values now = preferences_of(app);

	for (int id = 0; preferences->is_used && id < PREFERENCE_COUNT; id++) {
		if (now.values[id] == before->values[id] ||
		    (table[id].is_live_only && (app->replay || app->has_jumped)))
			continue;
		set_unsaved(preferences, app, id);
		if (id == PREFERENCE_SORT || id == PREFERENCE_SORT_REVERSED) {
			set_unsaved(preferences, app, PREFERENCE_SORT);
			set_unsaved(preferences, app, PREFERENCE_SORT_REVERSED);
		} else if (id < PANEL_COUNT && preferences->hid_all_panels) {
			for (int panel = 0; panel < PANEL_COUNT; panel++)
				set_unsaved(preferences, app, panel);
			preferences->hid_all_panels = false;
		}
	}
}

int preferences_fd(const struct preferences *preferences)
{
	return preferences->task ? task_fd(preferences->task) : -1;
}

void preferences_update(struct preferences *preferences, struct app *app)
{
	advance(preferences, app, 0);
	if (*preferences->failure && !preferences->has_shown_failure && !app->quitting) {
		app->hint = preferences->failure;
		preferences->has_shown_failure = true;
	}
}

void preferences_close(struct preferences *preferences, struct app *app, FILE *out)
{
	if (preferences->has_unsaved)
		advance(preferences, app, CLOSE_TIMEOUT_MS);
	if (preferences->has_unsaved || (preferences->task && !preferences->job->is_load)) {
		advance(preferences, app, CLOSE_TIMEOUT_MS);
		if (preferences->task)
			set_failure(preferences, "their folder does not answer");
	}
	task_drop(preferences->task, free);
	if (*preferences->failure && !preferences->has_shown_failure) {
		text_print(out, preferences->failure, 0);
		fputc('\n', out);
	}
}
