/* Events and a recording's summary as sentences, and that summary as JSON. */
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/codec/sample_json.h"
#include "ssdtop/document/format.h"
#include "ssdtop/history/summary.h"
#include "ssdtop/topology/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Every stall is printed, but only this many of the worst other slowdowns, and of the rest. */
#define MAX_MINOR_EVENTS 10

static const char *format_counted(struct arena *arena, uint64_t count, const char *noun)
{
	return count ? arena_printf(arena, "%" PRIu64 " %s%s", count, noun, count > 1 ? "s" : "")
		     : "";
}

static struct short_text format_watched(const struct event_totals *totals)
{
	double step_s = totals->watched_s >= 120 ? 60 : 1;

	return format_duration(totals->watched_s < 1 ? fmax(totals->watched_s, 0)
						     : floor(totals->watched_s / step_s) * step_s);
}

static const char *format_stall_totals(struct arena *arena, const struct event_totals *totals,
				       double interval_s)
{
	const char *stalls = format_counted(arena, totals->counts[EVENT_STALL], "stall");
	const char *spikes = format_counted(arena, totals->counts[EVENT_SPIKE], "latency spike");
	struct short_text unseen = format_duration(event_unseen_stall_ms(interval_s) / 1000);
	const char *drive = *totals->device_without_counters ? "drive with figures" : "drive";
	const char *gap = totals->unwatched_s > 0
				  ? arena_printf(arena, "Not watched for %s. ",
						 format_duration(totals->unwatched_s).text)
				  : "";

	if (*stalls)
		return arena_printf(
			arena, "%s%s in %s; the longest stall took %s.", gap,
			format_join(arena, stalls, " and ", spikes), format_watched(totals).text,
			format_latency(totals->longest_stall.longest_pause_ms * 1000).text);
	if (*gap)
		return arena_printf(arena, "%sIn the other %s, %s was seen.", gap,
				    format_watched(totals).text,
				    format_join(arena, spikes, " but ", "no stall"));
	if (totals->watched_s < 1)
		return "Watching for stalls.";
	if (*spikes)
		return arena_printf(arena, "%s in %s, but no %s stalled for more than %s.", spikes,
				    format_watched(totals).text, drive, unseen.text);
	return arena_printf(arena, "No %s stalled for more than %s in %s of watching.", drive,
			    unseen.text, format_watched(totals).text);
}

static const char *format_slowest_read(struct arena *arena, const struct read_totals *reads)
{
	double slowest_us = read_totals_slowest_us(reads);

	return isnan(slowest_us)
		       ? "unknown"
		       : arena_printf(arena, "%s%s", reads->has_untraced ? "at least " : "",
				      format_latency(slowest_us).text);
}

static const char *format_read_totals(struct arena *arena, const struct read_totals *reads,
				      double interval_s)
{
	double min_ms = read_totals_visible_ms(reads, interval_s, false),
	       max_ms = read_totals_visible_ms(reads, interval_s, true);

	if (isnan(min_ms))
		return "";
	return arena_printf(
		arena, "Slowest read %s; freezes show from %s%s.",
		format_slowest_read(arena, reads),
		max_ms > min_ms ? arena_printf(arena, "%s to ", format_latency(min_ms * 1000).text)
				: "",
		format_latency(max_ms * 1000).text);
}

const char *format_event_totals(struct arena *arena, const struct event_totals *totals,
				double interval_s, int columns)
{
	const char *stalls = format_stall_totals(arena, totals, interval_s);
	const char *both = format_join(arena, stalls, " ",
				       format_read_totals(arena, &totals->reads, interval_s));

	return text_columns(both) <= columns ? both : stalls;
}

const char *format_summary_reads(struct arena *arena, const struct summary *summary)
{
	const struct read_totals *reads = &event_log_totals(summary->events)->reads;
	double min_ms = read_totals_visible_ms(reads, summary->interval_s, false),
	       max_ms = read_totals_visible_ms(reads, summary->interval_s, true);

	if (isnan(min_ms))
		return "No read was seen, so no freeze could show in one.";

	const char *slowest =
		isnan(read_totals_slowest_us(reads))
			? "The reads were too few to time."
			: arena_printf(arena, "The slowest read took %s, on %s.",
				       format_slowest_read(arena, reads), reads->slowest_device);
	const char *rest =
		max_ms > min_ms
			? arena_printf(arena, " (for %s of that, up to %s)",
				       format_duration(reads->read_s - reads->at_min_s).text,
				       format_latency(max_ms * 1000).text)
			: "";

	return arena_printf(
		arena, "%s In the %s with reads, the shortest freeze that could be seen was %s%s.",
		slowest, format_duration(fmin(reads->read_s, summary->duration_s)).text,
		format_latency(min_ms * 1000).text, rest);
}

const char *format_event_processes(struct arena *arena, const struct event *event)
{
	const char *text = "";
	bool all_have_device = true;

	for (size_t i = 0; i < event->process_count; i++) {
		const struct process_sample *process = &event->processes[i];
		bool wrote = process->write_bytes_per_s > process->read_bytes_per_s;

		text = format_join(arena, text, ", ",
				   arena_printf(arena, "%s (%d) %s %s", process->name, process->pid,
						wrote ? "wrote" : "read",
						format_rate(fmax(process->read_bytes_per_s,
								 process->write_bytes_per_s))
							.text));
		all_have_device &= process->device[0] != '\0';
	}
	return all_have_device ? text : arena_printf(arena, "on all drives, %s", text);
}

static const char *format_slowed(struct arena *arena, const struct summary *summary)
{
	const uint64_t *counts = event_log_totals(summary->events)->counts;
	const char *list = "";

	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
		if (counts[kind] && event_is_slowdown(kind))
			list = format_join(arena, list, ", ",
					   arena_printf(arena, "%" PRIu64 " %s event%s",
							counts[kind], event_kind_name(kind),
							counts[kind] > 1 ? "s" : ""));
	}
	return *list ? list : "the game had to wait for it";
}

/* Empty if every drive was watched all the time. */
static const char *format_unwatched(struct arena *arena, const struct summary *summary)
{
	const struct event_totals *totals = event_log_totals(summary->events);
	const char *device = *totals->device_without_counters
				     ? arena_printf(arena, "there are no figures for %s",
						    totals->device_without_counters)
				     : "";

	if (totals->unwatched_s <= 0)
		return device;
	return format_join(arena,
			   arena_printf(arena, "%s of %s were not watched",
					format_duration(totals->unwatched_s).text,
					format_duration(summary->duration_s).text),
			   " and ", device);
}

static const char *format_no_verdict(struct arena *arena, const struct summary *summary,
				     const char *unwatched)
{
	const struct device_summary *maybe_busy = summary_maybe_busy(summary);

	if (summary->sample_count && summary->duration_s < SUMMARY_MIN_S)
		return "It was too short for a verdict.";
	if (*unwatched)
		return arena_printf(arena,
				    "There is no verdict, as %s. In the rest, no stall or "
				    "slowdown was seen.",
				    unwatched);
	if (maybe_busy)
		return arena_printf(arena,
				    "No drive stalled, but samples %s apart cannot show whether %s "
				    "was busy for a second, so there is no verdict.",
				    format_duration(summary->interval_s).text, maybe_busy->name);
	return "There are no figures for any drive, so there is no verdict.";
}

static const char *format_verdict(struct arena *arena, const struct summary *summary)
{
	const struct device_summary *busiest = summary_busiest(summary);
	const char *unwatched = format_unwatched(arena, summary);
	const char *no_stall = *unwatched ? arena_printf(arena, "No stall was seen (%s)", unwatched)
					  : "No drive stalled";

	switch (summary_verdict(summary)) {
	case SUMMARY_STALLED:
		return format_stall_totals(arena, event_log_totals(summary->events),
					   summary->interval_s);
	case SUMMARY_SLOWED:
		return arena_printf(arena, "%s, but storage was slow at times: %s.", no_stall,
				    format_slowed(arena, summary));
	case SUMMARY_BUSY:
		return arena_printf(
			arena,
			"%s, but %s was busy for %s of %s, and may have been the limit then.",
			no_stall, busiest->name, format_duration(busiest->busy_s).text,
			format_duration(summary->duration_s).text);
	case SUMMARY_NEVER_THE_LIMIT:
		return "The drives were never the limit: none stalled, slowed down or stayed busy.";
	default:
		return format_no_verdict(arena, summary, unwatched);
	}
}

const char *format_summary_verdict(struct arena *arena, const struct summary *summary)
{
	const char *verdict = format_verdict(arena, summary);

	return summary_spares_game(summary)
		       ? arena_printf(arena, "%s That was not on a drive that the game used.",
				      verdict)
		       : verdict;
}

static const char *format_traffic(struct arena *arena, const char *label, double bytes,
				  double peak_bytes_per_s)
{
	const char *text = arena_printf(arena, "%s %s", label, format_capacity(bytes).text);

	return peak_bytes_per_s > 0 ? arena_printf(arena, "%s (peak %s)", text,
						   format_rate(peak_bytes_per_s).text)
				    : text;
}

static void print_line(FILE *out, const char *title, const char *text)
{
	fputs("  ", out);
	text_print(out, title, 8);
	fputs("  ", out);
	text_print(out, text, 0);
	fputc('\n', out);
}

const char *format_summary_device(struct arena *arena, const struct device_summary *device)
{
	const char *text = format_join(arena,
				       format_traffic(arena, "read", device->read_bytes,
						      device->peaks[METRIC_READ_BYTES_PER_S]),
				       ", ",
				       format_traffic(arena, "wrote", device->written_bytes,
						      device->peaks[METRIC_WRITE_BYTES_PER_S]));

	if (device->discarded_bytes > 0)
		text = format_join(arena, text, ", ",
				   format_traffic(arena, "trimmed", device->discarded_bytes, NAN));
	return text;
}

static void print_events(FILE *out, struct arena *arena, const struct event_log *log)
{
	uint64_t left = 0, minor_counts[2] = { 0 };
	const struct logged_event **items = event_log_by_severity(arena, log);
	size_t count = 0;

	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		left += event_log_totals(log)->counts[kind];
	for (size_t i = 0; i < event_log_count(log); i++) {
		enum event_kind kind = items[i]->event.kind;

		if (kind == EVENT_STALL ||
		    ++minor_counts[event_is_slowdown(kind)] <= MAX_MINOR_EVENTS)
			items[count++] = items[i];
	}
	event_log_sort_by_start(items, count);
	for (size_t i = 0; i < count; i++) {
		const struct logged_event *item = items[i];
		const struct event *event = &item->event;

		print_line(out, format_clock(event->started_unix_s).text,
			   arena_printf(arena, "%s%s%s", event->text,
					event_is_stall_or_spike(event) && !event->cause
						? "; cause unknown"
						: "",
					item->is_ongoing ? " (still going on at the end)" : ""));
		left--;
	}
	if (left)
		fprintf(out, "  and %" PRIu64 " more event%s\n", left, left > 1 ? "s" : "");
}

void summary_print(FILE *out, const struct summary *summary)
{
	struct arena *arena = arena_new();

	if (summary->game)
		game_print(out, summary->game);
	text_print(out, format_summary_verdict(arena, summary), 0);
	fputc('\n', out);
	print_events(out, arena, summary->events);
	if (summary->sample_count) {
		text_print(out, format_summary_reads(arena, summary), 0);
		fputc('\n', out);
	}
	if (!isnan(summary->read_bytes))
		fprintf(out, "In %s the drives %s and %s.\n",
			format_duration(summary->duration_s).text,
			format_traffic(arena, "read", summary->read_bytes,
				       summary->peak_read_bytes_per_s),
			format_traffic(arena, "wrote", summary->written_bytes,
				       summary->peak_write_bytes_per_s));
	for (size_t i = 0; i < summary->device_count; i++) {
		const struct device_summary *device = &summary->devices[i];

		if (device->read_bytes + device->written_bytes > 0 || device->discarded_bytes > 0)
			print_line(out, device->name, format_summary_device(arena, device));
	}
	arena_free(arena);
}

static void add_reads(json_object *parent, const struct read_totals *reads, double interval_s)
{
	json_object *object = json_add_object(parent, "reads");

	json_add_real(object, "read_s", reads->read_s, 3);
	json_add_real(object, "slowest_ms", read_totals_slowest_us(reads) / 1000, 3);
	json_add_bool(object, "slowest_is_exact",
		      reads->slowest_traced_us > 0 && !reads->has_untraced);
	json_add_real(object, "min_visible_freeze_ms",
		      read_totals_visible_ms(reads, interval_s, false), 0);
	json_add_real(object, "max_visible_freeze_ms",
		      read_totals_visible_ms(reads, interval_s, true), 0);
}

static void add_device(json_object *object, const struct device_summary *device, double interval_s)
{
	json_add_text(object, "name", device->name);
	json_add_real(object, "read_bytes", device->read_bytes, 0);
	json_add_real(object, "written_bytes", device->written_bytes, 0);
	json_add_real(object, "discarded_bytes", device->discarded_bytes, 0);
	json_add_real(object, "busy_s", isnan(device->read_bytes) ? NAN : device->busy_s, 3);
	add_reads(object, &device->reads, interval_s);

	json_object *peaks = json_add_object(object, "peak");

	for (int metric = 0; metric < METRIC_COUNT; metric++)
		json_add_real(peaks, metric_key(metric), device->peaks[metric], 2);
}

static void add_events(json_object *document, const struct event_log *log, bool ongoing)
{
	struct event *events = xcalloc(event_log_count(log) + 1, sizeof(*events));
	size_t count = 0;

	for (size_t age = event_log_count(log); age-- > 0;) {
		if (event_log_at(log, age)->is_ongoing == ongoing)
			events[count++] = event_log_at(log, age)->event;
	}
	json_add_events(document, ongoing ? "ongoing" : "events",
			(struct event_list){ events, count });
	free(events);
}

const char *summary_verdict_name(const struct summary *summary)
{
	static const char *const verdicts[] = { [SUMMARY_NEVER_THE_LIMIT] = "never-the-limit",
						[SUMMARY_BUSY] = "busy",
						[SUMMARY_SLOWED] = "slowed",
						[SUMMARY_STALLED] = "stalled" };

	return verdicts[summary_verdict(summary)];
}

void summary_add_json(json_object *document, const struct summary *summary)
{
	struct arena *arena = arena_new();

	json_add_real(document, "started_unix_s",
		      summary->sample_count ? summary->started_unix_s : NAN, 3);
	json_add_real(document, "duration_s", summary->duration_s, 3);
	json_add_real(document, "unwatched_s", event_log_totals(summary->events)->unwatched_s, 3);
	json_add_count(document, "samples", summary->sample_count);
	json_add_text(document, "verdict", summary_verdict_name(summary));
	json_add_text(document, "text", format_summary_verdict(arena, summary));
	add_reads(document, &event_log_totals(summary->events)->reads, summary->interval_s);

	json_object *total = json_add_object(document, "total");
	json_object *devices = json_add_array(document, "devices");
	json_object *counts = json_add_object(document, "event_counts");

	json_add_real(total, "read_bytes", summary->read_bytes, 0);
	json_add_real(total, "written_bytes", summary->written_bytes, 0);
	json_add_real(total, "peak_read_bytes_per_s", summary->peak_read_bytes_per_s, 0);
	json_add_real(total, "peak_write_bytes_per_s", summary->peak_write_bytes_per_s, 0);
	for (size_t i = 0; i < summary->device_count; i++)
		add_device(json_push_object(devices), &summary->devices[i], summary->interval_s);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		json_add_count(counts, event_kind_name(kind),
			       event_log_totals(summary->events)->counts[kind]);
	add_events(document, summary->events, false);
	add_events(document, summary->events, true);
	game_add_json(document, summary->game);
	arena_free(arena);
}
