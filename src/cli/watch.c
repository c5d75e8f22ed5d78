/* `ssdtop watch`: streams samples to standard output, or Prometheus metrics to a file. */
#include "internal.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/text.h"
#include "ssdtop/export/prometheus.h"
#include "ssdtop/export/status.h"
#include "ssdtop/export/watch_output.h"
#include "ssdtop/monitor/sampler.h"
#include "ssdtop/monitor/selection.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WRITE_TIMEOUT_S 20
#define METRICS_FILE_EVERY_S 10
#define BAR_LINE_EVERY_S 1

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_PROMETHEUS, FORMAT_WAYBAR };

static const char *const format_names[] = { "text", "json", "csv", "prometheus", "waybar", NULL };

static struct {
	double interval_s; /* 0: not given */
	uint64_t count;    /* 0: no end */
	int format;        /* -1: not given */
	bool json, all, trace, overwrites;
	const char *output_path;
} settings = { .format = -1 };

static const struct option_spec options[] = {
	{ "interval", "S", "time between samples, from 50ms (default: 250ms)",
	  .seconds = &settings.interval_s, .min = SAMPLER_MIN_INTERVAL_S,
	  .max = SAMPLER_MAX_INTERVAL_S },
	{ "count", "N", "stop after N samples", .count = &settings.count, .min = 1, .max = 1e12 },
	{ "format", "FORMAT", "text (the default), json, csv, prometheus or waybar",
	  .choice = &settings.format, .choices = format_names },
	{ "output", "FILE", "for prometheus: replace FILE every 10 s or --interval",
	  .text = &settings.output_path },
	{ "overwrite", .flag = &settings.overwrites,
	  .help = "replace FILE even if it holds something else" },
	{ "json", .flag = &settings.json, .help = "the same as --format json" },
	{ "all", .flag = &settings.all, .help = "include loop, zram and RAM devices" },
	{ "trace", .flag = &settings.trace,
	  .help = "time every request, for percentiles (needs root)" },
	{ 0 },
};

struct watch_state {
	int signal_fd;
	struct selection *selection; /* NULL: every device */
	struct monitor *monitor;
	const struct sample *sample; /* the latest */
	struct usage *usage;         /* NULL unless the format is JSON */
	uint64_t printed;
	bool ended;
	struct prometheus *metrics; /* NULL for the other formats */
	struct live_file file;
	double file_every_s, file_due_s, metrics_end_s;
	struct status *bar; /* NULL for the other formats */
	double bar_every_s, bar_due_s;
};

static int output_failed(struct error *err)
{
	return error_set(err, -errno, "cannot write the output: %s", strerror(errno));
}

static int poll_retrying(struct pollfd *fds, nfds_t count, struct error *err)
{
	while (poll(fds, count, -1) < 0) {
		if (errno != EINTR)
			return error_set(err, -errno, "cannot wait: %s", strerror(errno));
	}
	return 0;
}

/* Writes at most PIPE_BUF after each poll, so that a signal ends it even if nobody is reading. */
static int send_text(struct watch_state *watch, const char *text, size_t size, struct error *err)
{
	while (size > 0 && !watch->ended) {
		struct pollfd fds[] = { { .fd = STDOUT_FILENO, .events = POLLOUT },
					{ .fd = watch->signal_fd, .events = POLLIN } };

		if (poll_retrying(fds, COUNT_OF(fds), err) < 0)
			return err->code;
		if (!fds[0].revents) {
			watch->ended = true;
			break;
		}

		ssize_t sent = write(STDOUT_FILENO, text, size < PIPE_BUF ? size : PIPE_BUF);

		if (sent >= 0) {
			text += sent;
			size -= (size_t)sent;
		} else if (errno == EPIPE) {
			watch->ended = true;
		} else if (errno != EAGAIN && errno != EINTR) {
			return output_failed(err);
		}
	}
	return 0;
}

static char *print_to_string(const struct watch_state *watch,
			     void (*print)(FILE *, const struct watch_state *), size_t *size)
{
	struct text_stream stream;

	print(text_stream_open(&stream), watch);
	return text_stream_close(&stream, size);
}

static int print_with(struct watch_state *watch, void (*print)(FILE *, const struct watch_state *),
		      struct error *err)
{
	size_t size;
	char *text = print_to_string(watch, print, &size);
	int result = send_text(watch, text, size, err);

	free(text);
	return result;
}

static void print_latest(FILE *out, const struct watch_state *watch)
{
	if (settings.format == FORMAT_JSON)
		sample_print_json(out, watch->sample, usage_current(watch->usage));
	else if (settings.format == FORMAT_CSV)
		sample_print_csv(out, watch->sample, watch->printed);
	else
		sample_print_text(out, watch->sample, watch->printed);
}

static void print_ending(FILE *out, const struct watch_state *watch)
{
	if (watch->sample && settings.format == FORMAT_TEXT)
		sample_print_text_ending(out, watch->sample);
}

static void print_metrics(FILE *out, const struct watch_state *watch)
{
	prometheus_print(out, watch->metrics, monitor_machine(watch->monitor), watch->sample);
}

static void print_bar_line(FILE *out, const struct watch_state *watch)
{
	status_print_waybar(out, watch->bar, monitor_machine(watch->monitor), watch->sample);
}

static double next_multiple_s(double now_s, double step_s)
{
	return (floor(now_s / step_s) + 1) * step_s;
}

static int publish_bar_line(struct watch_state *watch, struct error *err)
{
	double now_s = watch->sample->time_s + settings.interval_s / 2;

	status_add(watch->bar, monitor_machine(watch->monitor), watch->sample);
	if (now_s < watch->bar_due_s)
		return 0;
	watch->bar_due_s = next_multiple_s(now_s, watch->bar_every_s);
	watch->printed++;
	return print_with(watch, print_bar_line, err);
}

/* Two expositions in a row are not valid, so standard output gets only the last. */
static int publish_metrics(struct watch_state *watch, struct error *err)
{
	double now_s = watch->sample->time_s + settings.interval_s / 2;
	bool is_last = now_s >= watch->metrics_end_s;
	int result = live_file_check(&watch->file, err);
	size_t size;

	prometheus_add(watch->metrics, monitor_machine(watch->monitor), watch->sample);
	if (result < 0)
		return result;
	if (is_last && !settings.output_path) {
		result = print_with(watch, print_metrics, err);
	} else if (is_last) {
		char *text = print_to_string(watch, print_metrics, &size);

		result = live_file_finish(&watch->file, text, size, WRITE_TIMEOUT_S, err);
	} else if (settings.output_path && !watch->file.write && now_s >= watch->file_due_s) {
		char *text = print_to_string(watch, print_metrics, &size);

		live_file_start(&watch->file, text, size);
		watch->file_due_s = next_multiple_s(now_s, watch->file_every_s);
	}
	watch->ended |= is_last;
	return result;
}

static int print_sample(struct watch_state *watch, struct error *err)
{
	const struct sample *sample = monitor_take(watch->monitor);

	if (!sample)
		return 0;
	if (sample->tracing.state == TRACING_FAILED && !watch->sample)
		fprintf(stderr, "ssdtop: %s\n", sample->tracing.error);
	if (watch->usage)
		usage_add(watch->usage, monitor_machine(watch->monitor), sample);
	if (watch->selection)
		sample = selection_apply(watch->selection, monitor_machine(watch->monitor), sample);
	watch->sample = sample;
	if (watch->bar)
		return publish_bar_line(watch, err);

	int result =
		watch->metrics ? publish_metrics(watch, err) : print_with(watch, print_latest, err);

	watch->printed++;
	return result;
}

static int stream_samples(struct watch_state *watch, struct error *err)
{
	enum { SIGNAL, OUTPUT, HOTPLUG, TIMER };
	struct pollfd fds[] = {
		[SIGNAL] = { .fd = watch->signal_fd, .events = POLLIN },
		/* Only for POLLERR and POLLHUP: the reader has gone. */
		[OUTPUT] = { .fd = settings.output_path ? -1 : STDOUT_FILENO },
		[HOTPLUG] = { .fd = monitor_tree_fd(watch->monitor), .events = POLLIN },
		[TIMER] = { .fd = monitor_sample_fd(watch->monitor), .events = POLLIN },
	};

	while (!watch->ended && (!settings.count || watch->printed < settings.count)) {
		if (poll_retrying(fds, COUNT_OF(fds), err) < 0)
			return err->code;
		if (fds[SIGNAL].revents && watch->metrics) {
			watch->metrics_end_s = 0; /* with the next sample */
			fds[SIGNAL].fd = -1;
		} else if (fds[SIGNAL].revents || fds[OUTPUT].revents) {
			break;
		}
		if (fds[HOTPLUG].revents)
			monitor_update_machine(watch->monitor);
		if (fds[TIMER].revents && print_sample(watch, err) < 0)
			return err->code;
	}
	return print_with(watch, print_ending, err);
}

/* For Prometheus, --interval and --count set how often the file is written and how long the run
 * lasts. Sampling stays frequent enough to find a stall's cause. */
static void start_metrics(struct watch_state *watch)
{
	double interval_s = settings.interval_s ?: SAMPLER_DEFAULT_INTERVAL_S;

	watch->metrics = prometheus_new();
	watch->file.output =
		(struct output_file){ settings.output_path, OUTPUT_METRICS, settings.overwrites };
	watch->file_every_s = settings.interval_s ?: METRICS_FILE_EVERY_S;
	watch->metrics_end_s = settings.count         ? (double)settings.count * interval_s
			       : settings.output_path ? INFINITY
						      : 0;
	settings.interval_s = fmin(interval_s, SAMPLER_DEFAULT_INTERVAL_S);
	settings.count = 0;
}

/* For a bar too, --interval and --count are those of its lines. */
static void start_bar(struct watch_state *watch)
{
	double every_s = settings.interval_s ?: BAR_LINE_EVERY_S;

	watch->bar = status_new();
	watch->bar_due_s = watch->bar_every_s = every_s;
	settings.interval_s = every_s / ceil(every_s / SAMPLER_DEFAULT_INTERVAL_S);
}

static int start(struct watch_state *watch, char **devices, struct error *err)
{
	if (settings.format == FORMAT_PROMETHEUS)
		start_metrics(watch);
	if (settings.format == FORMAT_WAYBAR)
		start_bar(watch);
	if (!settings.output_path && fcntl(STDOUT_FILENO, F_GETFD) < 0)
		return output_failed(err);
	signals_ignore_failed_writes();
	watch->signal_fd = signals_open_termination_fd();
	if (watch->signal_fd < 0)
		return error_set(err, -errno, "cannot wait for signals: %s", strerror(errno));

	struct monitor_options wanted = {
		.discovery.uses_store = watch->metrics != NULL,
		.interval_s = settings.interval_s ?: SAMPLER_DEFAULT_INTERVAL_S,
		.trace = settings.trace,
		.waits_for_health = watch->metrics != NULL,
	};

	if (devices[0]) {
		watch->selection = selection_new(devices);
		wanted.discovery.named = selection_names(watch->selection);
	}
	if (settings.format == FORMAT_JSON)
		watch->usage = usage_new();
	/* A named array may be built on loop devices. */
	wanted.discovery.all = settings.all || watch->selection;
	watch->monitor = monitor_open(&wanted, err);
	if (!watch->monitor)
		return -1;
	if (!watch->selection)
		return 0;
	if (selection_check(watch->selection, monitor_machine(watch->monitor), err) < 0)
		return err->code;
	if (watch->usage)
		usage_focus(watch->usage, selection_names(watch->selection));
	return 0;
}

static int run(int argument_count, char **arguments)
{
	struct watch_state watch = { .signal_fd = -1 };
	struct error err;

	(void)argument_count;
	if (settings.json && settings.format >= 0 && settings.format != FORMAT_JSON)
		return command_misused(&watch_command, "give --json or --format %s, not both",
				       format_names[settings.format]);
	if (settings.format < 0)
		settings.format = settings.json ? FORMAT_JSON : FORMAT_TEXT;
	if (settings.output_path && settings.format != FORMAT_PROMETHEUS)
		return command_misused(&watch_command,
				       "--output needs --format prometheus; save %s with >FILE",
				       format_names[settings.format]);

	bool failed = start(&watch, arguments, &err) < 0 || stream_samples(&watch, &err) < 0;

	live_file_close(&watch.file);
	prometheus_free(watch.metrics);
	status_free(watch.bar);
	usage_free(watch.usage);
	monitor_close(watch.monitor);
	selection_free(watch.selection);
	if (watch.signal_fd >= 0)
		close(watch.signal_fd);
	return failed ? command_failed(&err) : STATUS_DONE;
}

static void print_more_help(FILE *out)
{
	fputs("\nDEVICE is a drive, an array or a loop device, by name or by a path in /dev.\n"
	      "A folder, a partition or a device-mapper device stands for the drives below it.\n"
	      "json and waybar print a line for each interval; waybar's default is 1 s.\n",
	      out);
}

const struct command watch_command = {
	.name = "watch",
	.arguments = "[DEVICE...]",
	.summary = "Print throughput, IOPS, latency and queue depth at every interval",
	.max_arguments = INT_MAX,
	.options = options,
	.print_more_help = print_more_help,
	.run = run,
};
