#include "ssdtop/export/status.h"

#include "ssdtop/base/json.h"
#include "ssdtop/base/named_array.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/history/game_log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HOLD_S 5             /* how long a bar goes on showing an event */
#define BUSY_BYTES_PER_S 1e5 /* a desktop's background trickle stays below this */
#define MAX_AGE_MINUTES 10
#define MAX_SPAN_GAP_S 0.001 /* between the parts of one wait */

struct transfer_sums {
	double bytes, timed_requests, latency_us;
};

struct device_sums {
	char name[DEVICE_NAME_SIZE];
	double known_s; /* the time with figures */
	struct transfer_sums read, write;
};

/* A stall of a drive, or a wait of the game's main thread for one. */
struct delay {
	enum { DELAY_NONE, DELAY_STALL, DELAY_WAIT } kind;
	char device[DEVICE_NAME_SIZE];
	double started_s, ended_s, length_ms;
};

struct held_event {
	struct event event; /* its id is 0 before the first */
	bool is_new;        /* since the last line */
	double until_s;
};

struct status {
	struct device_sums *devices, total;
	size_t device_count;
	struct delay delay; /* the latest */
	struct delay wait;  /* the parts so far of the latest wait, however short */
	bool has_new_delay;
	struct held_event stall, slowdown;
};

struct status *status_new(void)
{
	return xcalloc(1, sizeof(struct status));
}

void status_free(struct status *status)
{
	if (status)
		free(status->devices);
	free(status);
}

static struct device_sums *find_sums(const struct status *status, const char *name, size_t hint)
{
	return NAMED_FIND(status->devices, status->device_count, name, hint);
}

static void add_transfers(struct transfer_sums *sums, double interval_s, double bytes_per_s,
			  double iops, double latency_us)
{
	sums->bytes += bytes_per_s * interval_s;
	if (iops > 0 && !isnan(latency_us)) {
		sums->timed_requests += iops * interval_s;
		sums->latency_us += iops * interval_s * latency_us;
	}
}

static void add_rates(struct status *status, const struct sample *sample)
{
	double interval_s = sample->interval_s;

	for (size_t i = 0; i < sample->device_count; i++) {
		const char *name = sample->devices[i].name;
		const double *values = sample->devices[i].values;
		struct device_sums *sums =
			find_sums(status, name, i)
				?: NAMED_APPEND(status->devices, status->device_count, name);

		if (isnan(values[METRIC_READ_BYTES_PER_S]))
			continue;
		sums->known_s += interval_s;
		add_transfers(&sums->read, interval_s, values[METRIC_READ_BYTES_PER_S],
			      values[METRIC_READ_IOPS], values[METRIC_READ_LATENCY_US]);
		add_transfers(&sums->write, interval_s, values[METRIC_WRITE_BYTES_PER_S],
			      values[METRIC_WRITE_IOPS], values[METRIC_WRITE_LATENCY_US]);
	}
	if (!isnan(sample->total_read_bytes_per_s)) {
		status->total.known_s += interval_s;
		status->total.read.bytes += sample->total_read_bytes_per_s * interval_s;
		status->total.write.bytes += sample->total_write_bytes_per_s * interval_s;
	}
}

static bool is_game_device(const struct machine *machine, const struct game_sample *game,
			   const char *name)
{
	const struct drive *drive = machine_drive(machine, name);

	for (size_t i = 0; drive && i < game->drives.count; i++) {
		const struct array *array = machine_array(machine, game->drives.names[i]);

		if (array && array_uses(array, drive))
			return true;
	}
	return !game->drives.count || name_list_has(game->drives, name);
}

/* Where a stall and a wait overlap, the stall is kept, as it says more. */
static void note_delay(struct status *status, const struct delay *delay)
{
	const struct delay *last = &status->delay;
	bool is_later = delay->kind == last->kind    ? delay->ended_s > last->ended_s
			: delay->kind == DELAY_STALL ? delay->ended_s > last->started_s
						     : delay->started_s > last->ended_s;

	/* An event's length may be corrected as it ends. */
	bool is_same = delay->kind == last->kind && delay->started_s == last->started_s &&
		       text_equal(delay->device, last->device);

	if (last->kind == DELAY_NONE || is_later || is_same) {
		status->has_new_delay |= !is_same || delay->length_ms != last->length_ms;
		status->delay = *delay;
	}
}

static double event_end_s(const struct event *event)
{
	return event->started_s + event->duration_ms / 1000;
}

static double stall_length_ms(const struct event *stall)
{
	return isnan(stall->longest_pause_ms) ? stall->duration_ms : stall->longest_pause_ms;
}

static void hold_event(struct held_event *held, const struct event *event)
{
	if (!held->is_new || event->id == held->event.id ||
	    event_end_s(event) >= event_end_s(&held->event))
		held->event = *event;
	held->is_new = true;
}

static void add_events(struct status *status, const struct machine *machine,
		       const struct game_sample *game, struct event_list events)
{
	for (size_t i = 0; i < events.count; i++) {
		const struct event *event = &events.items[i];

		if (!event_is_slowdown(event->kind) ||
		    !is_game_device(machine, game, event->device))
			continue;
		hold_event(event->kind == EVENT_STALL ? &status->stall : &status->slowdown, event);
		if (event->kind != EVENT_STALL)
			continue;

		struct delay stall = { DELAY_STALL, "", event->started_s, event_end_s(event),
				       stall_length_ms(event) };

		text_copy(stall.device, sizeof(stall.device), event->device);
		note_delay(status, &stall);
	}
}

static void add_waits(struct status *status, const struct game_sample *game)
{
	struct delay *wait = &status->wait;

	for (size_t i = 0; i < game->span_count; i++) {
		const struct thread_span *span = &game->spans[i];
		double started_s = span->started_s + game->clock_offset_s;

		if (!span->is_main || span->is_loading || !span_is_drive_wait(span->kind))
			continue;
		if (wait->kind == DELAY_NONE || started_s > wait->ended_s + MAX_SPAN_GAP_S)
			*wait = (struct delay){ .kind = DELAY_WAIT, .started_s = started_s };
		if (!wait->device[0])
			text_copy(wait->device, sizeof(wait->device), span->device);
		wait->ended_s = started_s + span->duration_ms / 1000;
		wait->length_ms += span->waited_ms;
		if (wait->length_ms >= MIN_STUTTER_MS)
			note_delay(status, wait);
	}
}

void status_add(struct status *status, const struct machine *machine, const struct sample *sample)
{
	add_rates(status, sample);
	add_events(status, machine, &sample->game, sample->ended);
	add_events(status, machine, &sample->game, sample->ongoing);
	add_waits(status, &sample->game);
}

bool status_has_new_delay(const struct status *status)
{
	return status->has_new_delay;
}

static void start_next_line(struct status *status)
{
	status->device_count = 0;
	status->total = (struct device_sums){ 0 };
	status->has_new_delay = status->stall.is_new = status->slowdown.is_new = false;
}

/* NAN without figures. */
static double mean_rate(const struct device_sums *sums, const struct transfer_sums *transfers)
{
	return sums->known_s > 0 ? transfers->bytes / sums->known_s : NAN;
}

static struct short_text format_mean_latency(const struct transfer_sums *transfers)
{
	return transfers->timed_requests > 0
		       ? format_latency(transfers->latency_us / transfers->timed_requests)
		       : (struct short_text){ "" };
}

/* In ever longer steps, and at last constant, since each change of the line is a write. */
static struct short_text format_age(double age_s)
{
	struct short_text out = { "now" };

	if (age_s >= MAX_AGE_MINUTES * 60)
		snprintf(out.text, sizeof(out.text), "%d+ min ago", MAX_AGE_MINUTES);
	else if (age_s >= 60)
		snprintf(out.text, sizeof(out.text), "%d min ago", (int)age_s / 60);
	else if (age_s >= 1)
		snprintf(out.text, sizeof(out.text), "%d s ago",
			 age_s < 10 ? (int)age_s : (int)age_s / 10 * 10);
	return out;
}

static struct short_text format_length(double length_ms)
{
	return format_latency(round(length_ms) * 1000);
}

/* The bar. */

/* The hold starts at the first line, so that no interval is too long to show an event. */
static bool is_held(struct held_event *held, double now_s)
{
	if (held->is_new)
		held->until_s = now_s + HOLD_S;
	return held->event.id && now_s < held->until_s;
}

static void print_bar_text(FILE *out, const struct status *status, bool is_stalled)
{
	const struct device_sums *total = &status->total;
	int rate_columns = (int)strlen(units_binary_rates() ? " 1000 MiB/s" : " 1.23 MB/s");

	if (is_stalled) {
		const struct event *stall = &status->stall.event;
		struct short_text length = format_length(stall_length_ms(stall));
		int columns = (int)strlen("R  W") + 2 * rate_columns;
		int name_columns = columns - (int)strlen(" stalled ") - text_columns(length.text);
		char text[64];

		snprintf(text, sizeof(text), "%.*s stalled %s", name_columns, stall->device,
			 length.text);
		text_print(out, text, columns);
		return;
	}
	fputs("R", out);
	text_print_right(out, format_rate(mean_rate(total, &total->read)).text, rate_columns);
	fputs("  W", out);
	text_print_right(out, format_rate(mean_rate(total, &total->write)).text, rate_columns);
}

static void print_transfers(FILE *out, const char *verb, const struct device_sums *sums,
			    const struct transfer_sums *transfers)
{
	struct short_text latency = format_mean_latency(transfers);

	fprintf(out, "%s %s%s%s", verb, format_rate(mean_rate(sums, transfers)).text,
		latency.text[0] ? " at " : "", latency.text);
}

static void print_tooltip_device(FILE *out, const struct device_sample *device,
				 const struct drive *drive, const struct device_sums *sums)
{
	text_print(out, device->name, 0);
	if (drive && drive->model && drive->model[0]) {
		fputs(" (", out);
		text_print(out, drive->model, 0);
		fputs(")", out);
	}
	fputs(": ", out);
	if (!sums || !sums->known_s) {
		fputs("no figures", out);
	} else if (!sums->read.bytes && !sums->write.bytes) {
		fputs("idle", out);
	} else {
		print_transfers(out, "read", sums, &sums->read);
		print_transfers(out, ", write", sums, &sums->write);
	}
	if (!isnan(device->thermal.celsius))
		fprintf(out, ", %s", format_celsius(device->thermal.celsius).text);
}

static void print_tooltip_event(FILE *out, const struct event *event, double now_s)
{
	fputc('\n', out);
	text_print(out, event->text, 0);
	fprintf(out, " (%s)", format_age(now_s - event_end_s(event)).text);
}

static void print_tooltip(FILE *out, const struct status *status, const struct machine *machine,
			  const struct sample *sample, bool is_slow)
{
	if (!sample->device_count)
		fputs("no drives found", out);
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];

		fputs(i ? "\n" : "", out);
		print_tooltip_device(out, device, machine_drive(machine, device->name),
				     find_sums(status, device->name, i));
	}
	if (status->stall.event.id)
		print_tooltip_event(out, &status->stall.event, sample->time_s);
	if (is_slow)
		print_tooltip_event(out, &status->slowdown.event, sample->time_s);
}

/* Closes the stream, whose text came through text_print(). json_text() would drop its newlines. */
static void add_markup(json_object *object, const char *key, struct text_stream *stream)
{
	size_t size;
	char *text = text_stream_close(stream, &size), *markup = text_escape_markup(text);

	json_object_object_add(object, key, memory_checked(json_object_new_string(markup)));
	free(markup);
	free(text);
}

static const char *activity_class(const struct device_sums *total)
{
	double bytes_per_s = mean_rate(total, &total->read) + mean_rate(total, &total->write);

	return isnan(bytes_per_s) ? "unknown" : bytes_per_s >= BUSY_BYTES_PER_S ? "busy" : "idle";
}

void status_print_waybar(FILE *out, struct status *status, const struct machine *machine,
			 const struct sample *sample)
{
	bool is_stalled = is_held(&status->stall, sample->time_s);
	bool is_slow = is_held(&status->slowdown, sample->time_s);
	json_object *line = json_object_new_object();
	struct text_stream stream;

	print_bar_text(text_stream_open(&stream), status, is_stalled);
	add_markup(line, "text", &stream);
	print_tooltip(text_stream_open(&stream), status, machine, sample, is_slow);
	add_markup(line, "tooltip", &stream);
	json_add_text(line, "class",
		      is_stalled ? "stalled"
		      : is_slow  ? "slow"
				 : activity_class(&status->total));
	json_print_line(out, line);
	start_next_line(status);
}

/* The overlay. output_file.c recognises a status file by the form of this line. */

static bool reads_more(const struct device_sums *sums, const struct device_sums *other)
{
	return !other || sums->read.bytes > other->read.bytes || (sums->known_s && !other->known_s);
}

/* A game's drives are in the order of its own reads, which others' reads must not upset. */
static const struct device_sums *most_read(const struct status *status, struct name_list names)
{
	const struct device_sums *most = NULL;

	for (size_t i = 0; i < (names.count ?: status->device_count); i++) {
		const struct device_sums *sums =
			names.count ? find_sums(status, names.names[i], 0) : &status->devices[i];

		if (sums && reads_more(sums, most))
			most = sums;
		if (names.count && most && most->read.bytes > 0)
			break;
	}
	return most;
}

struct line_parts {
	const char *device; /* "" if no one device is meant */
	struct short_text rate, latency;
	const char *delay_device; /* "" if it is the same, or unknown */
	char delay[80];
};

static struct line_parts gather_parts(const struct status *status, const struct sample *sample)
{
	struct name_list drives = sample->game.drives;
	const struct device_sums *sums = most_read(status, drives);
	const struct delay *delay = &status->delay;
	struct line_parts parts = {
		.device = sums           ? sums->name
			  : drives.count ? drives.names[0]
					 : "",
		.rate = { "no figures" },
		.delay = "no stall",
	};

	if (sums && sums->read.bytes > 0) {
		parts.rate = format_rate(mean_rate(sums, &sums->read));
		parts.latency = format_mean_latency(&sums->read);
	} else if (sums && sums->known_s) {
		parts.rate = (struct short_text){ "no reads" };
		if (!drives.count && status->device_count > 1)
			parts.device = "";
	}
	parts.delay_device = text_equal(delay->device, parts.device) ? "" : delay->device;
	if (delay->kind != DELAY_NONE)
		snprintf(parts.delay, sizeof(parts.delay), "%s %s %s",
			 delay->kind == DELAY_STALL ? "stall" : "wait",
			 format_length(delay->length_ms).text,
			 format_age(sample->time_s - delay->ended_s).text);
	return parts;
}

/* Appends a blank and at most `max_length` characters, unless `text` is empty. */
static void append_ascii(char *out, size_t size, const char *text, int max_length)
{
	text_append(out, size, "%s", out[0] && text[0] ? " " : "");
	for (int length = 0; *text && length < max_length; length++) {
		bool is_micro = text_starts_with(text, "µ");
		wchar_t shown = text_next_shown(&text);

		text_append(out, size, "%c", is_micro ? 'u' : shown < 0x7f ? (char)shown : '?');
	}
}

/* Returns whether all of it fits. */
static bool join_parts(struct status_line *line, const struct line_parts *parts, int name_length)
{
	char text[sizeof(line->text) + 1] = "";

	append_ascii(text, sizeof(text), parts->device, name_length);
	append_ascii(text, sizeof(text), parts->rate.text, sizeof(text));
	append_ascii(text, sizeof(text), parts->latency.text, sizeof(text));
	append_ascii(text, sizeof(text), "|", 1);
	append_ascii(text, sizeof(text), parts->delay_device, name_length);
	append_ascii(text, sizeof(text), parts->delay, sizeof(text));
	text_copy(line->text, sizeof(line->text), text);
	return strlen(text) < sizeof(line->text);
}

/* To fit, it first drops the latency and then shortens the names. */
struct status_line status_format_line(struct status *status, const struct sample *sample)
{
	struct line_parts parts = gather_parts(status, sample);
	struct status_line line;

	for (int length = DEVICE_NAME_SIZE; !join_parts(&line, &parts, length) && length; length--)
		parts.latency.text[0] = '\0';
	start_next_line(status);
	return line;
}
