#include "internal.h"

#define TRIM_EFFECT_S 30.0
#define TRIM_LATE_S 0.25 /* a discard is counted on completion, which may also end the stall */
#define LINK_CHANGE_EFFECT_S 10.0
#define MIN_SLEEP_IDLE_S 5.0
#define HEAVY_BYTES_PER_S 20e6
#define HEAVY_WRITEBACK_BYTES (32.0 * MIB)
#define HEAVY_UNWRITTEN_BYTES (256.0 * MIB)

static double total_io(const struct process_sample *process)
{
	return process->read_bytes_per_s + process->write_bytes_per_s;
}

static void add_bytes(double *bytes, double bytes_per_s, double interval_s)
{
	if (bytes_per_s > 0)
		*bytes += bytes_per_s * interval_s;
}

/* Keeps the list sorted, busiest first. When it is full, a new process must outdo the last. */
static void add_process(struct event_context *context, const struct process_sample *process,
			double interval_s)
{
	struct process_sample *all = context->processes;
	size_t at = 0;

	while (at < context->process_count && all[at].pid != process->pid)
		at++;
	if (at == context->process_count) {
		if (at < EVENT_CONTEXT_PROCESSES)
			context->process_count++;
		else if (total_io(&all[--at]) >= total_io(process) * interval_s)
			return;
		all[at] = *process;
		all[at].read_bytes_per_s = all[at].write_bytes_per_s = 0;
	}
	add_bytes(&all[at].read_bytes_per_s, process->read_bytes_per_s, interval_s);
	add_bytes(&all[at].write_bytes_per_s, process->write_bytes_per_s, interval_s);
	for (; at > 0 && total_io(&all[at]) > total_io(&all[at - 1]); at--) {
		struct process_sample above = all[at - 1];

		all[at - 1] = all[at];
		all[at] = above;
	}
}

static void add_processes(struct event_context *context, const struct device_state *state,
			  const struct sample *sample)
{
	size_t added = 0;

	for (size_t i = 0; i < sample->processes.count && added < EVENT_CONTEXT_PROCESSES; i++) {
		const struct process_sample *process = &sample->processes.items[i];

		if (!process->device[0] || text_equal(process->device, state->name)) {
			add_process(context, process, sample->interval_s);
			added++;
		}
	}
}

void event_context_add(struct event_context *context, const struct device_state *state,
		       const struct sample *sample)
{
	const struct device_sample *device = state->latest;
	const struct system_sample *system = &sample->system;

	if (!context->duration_s) {
		context->prior_read_bytes_per_s = state->mean_read_bytes_per_s;
		context->prior_write_bytes_per_s = state->mean_write_bytes_per_s;
	}
	context->duration_s += sample->interval_s;
	io_counts_add(&context->counts, &device->counts);
	add_bytes(&context->all_read_bytes, sample->total_read_bytes_per_s, sample->interval_s);
	add_bytes(&context->all_written_bytes, sample->total_write_bytes_per_s, sample->interval_s);
	context->writeback_bytes = fmax(context->writeback_bytes, system->writeback_bytes);
	context->unwritten_bytes =
		fmax(context->unwritten_bytes, system->dirty_bytes + system->writeback_bytes);
	if (thermal_is_warm(state))
		context->warm_celsius = fmax(context->warm_celsius, device->thermal.celsius);
	if (thermal_is_near_limit(state)) {
		context->hot_celsius = fmax(context->hot_celsius, device->thermal.celsius);
		context->limit_celsius = thermal_throttle_celsius(&device->thermal);
	}
	if (state->syncing) {
		text_copy(context->syncing_array, sizeof(context->syncing_array),
			  state->syncing->name);
		text_copy(context->sync_action, sizeof(context->sync_action),
			  state->syncing->sync.action);
	}
	context->is_slow_medium = drive_is_slow_medium(state->drive);
	context->link_was_full |= state->shares_full_link;
	context->link_changed |= sample->time_s - sample->interval_s - state->link_downgraded_s <
				 LINK_CHANGE_EFFECT_S;
	context->was_sensor_read |= device->thermal.was_asked;
	context->was_throttling |= device->thermal.is_throttling;
	context->was_resetting |= device->thermal.is_resetting;
	add_processes(context, state, sample);
}

bool trim_is_recent(const struct device_state *state, double from_s)
{
	const struct burst *burst = &state->trim.burst;

	return burst->bytes > 0 && from_s - burst->until_s <= TRIM_EFFECT_S;
}

void event_context_add_trim(struct event_context *context, const struct device_state *state,
			    const struct episode *episode)
{
	const struct burst *burst = &state->trim.burst;

	if (trim_is_recent(state, episode->from_s) && burst->bytes >= context->trim.bytes &&
	    burst->from_s <= episode->until_s + TRIM_LATE_S)
		context->trim = *burst;
}

void event_context_set_processes(const struct event_context *context, struct event *event)
{
	for (size_t i = 0; i < context->process_count && i < MAX_EVENT_PROCESSES; i++) {
		struct process_sample *process = &event->processes[event->process_count++];

		*process = context->processes[i];
		process->read_bytes_per_s /= context->duration_s;
		process->write_bytes_per_s /= context->duration_s;
	}
}

/* Each check_ function appends its evidence if it applies. The first to call this sets the
 * cause. */
static void set_cause(struct event *event, enum event_cause cause, const char *text)
{
	if (event->cause != CAUSE_NONE)
		return;
	event->cause = cause;
	APPEND(event->text, ", %s", text);
}

static bool may_be_wake_up(const struct event_context *context)
{
	return context->idle_before_s >= MIN_SLEEP_IDLE_S && !context->was_resetting;
}

static void check_trim(const struct event_context *context, struct event *event)
{
	double before_s = event->started_s - context->trim.until_s;
	char text[64] = "";

	if (!context->trim.bytes)
		return;

	struct short_text size = format_capacity(context->trim.bytes);

	APPEND(text, "%s a TRIM of %s",
	       before_s < 0 && event->kind == EVENT_STALL ? "during" : "after", size.text);
	if (!context->happens_without_trim && !(before_s > 0 && may_be_wake_up(context))) {
		event->discarded_bytes = context->trim.bytes;
		set_cause(event, CAUSE_TRIM, text);
	}
	if (before_s > 0)
		APPEND(event->evidence, " A TRIM of %s ended %s before.", size.text,
		       format_duration(before_s).text);
	else
		APPEND(event->evidence, " A TRIM of %s overlapped it.", size.text);
	if (context->happens_without_trim)
		APPEND(event->evidence, " It had stalled like this before the TRIM too.");
}

static void check_thermal(const struct event_context *context, struct event *event)
{
	if (context->hot_celsius || context->was_throttling)
		set_cause(event, CAUSE_HEAT, "while it was hot");
	if (context->hot_celsius)
		APPEND(event->evidence, " It was at %s; its limit is %s.",
		       format_celsius(context->hot_celsius).text,
		       format_celsius(context->limit_celsius).text);
	else if (context->warm_celsius && !context->was_throttling)
		APPEND(event->evidence, " At %s it was possibly throttling.",
		       format_celsius(context->warm_celsius).text);
	if (context->was_throttling)
		APPEND(event->evidence, " It said that it was throttling.");
}

static void check_wake_up(const struct event_context *context, struct event *event)
{
	if (!may_be_wake_up(context))
		return;
	/* After both idle time and a TRIM, an SSD may have stalled for either reason. */
	if (context->is_slow_medium || !context->trim.bytes)
		set_cause(event, CAUSE_WAKE_UP, "probably waking up");
	APPEND(event->evidence, " It had been idle for at least %s.",
	       format_duration(floor(context->idle_before_s)).text);
}

static void check_rebuild(const struct event_context *context, struct event *event)
{
	char text[96] = "";

	if (!context->syncing_array[0])
		return;
	APPEND(text, "during a %s of %s", context->sync_action, context->syncing_array);
	set_cause(event, CAUSE_REBUILD, text);
	APPEND(event->evidence, " A %s of %s was running.", context->sync_action,
	       context->syncing_array);
}

static void check_link(const struct event_context *context, struct event *event)
{
	if (context->link_changed) {
		set_cause(event, CAUSE_LINK, "as its link slowed down");
		APPEND(event->evidence, " Its link lost speed or lanes.");
	} else if (context->link_was_full) {
		set_cause(event, CAUSE_LINK, "while a link that it shares was full");
		APPEND(event->evidence, " It and other drives filled a link.");
	}
}

/* A process on a slow drive is usually a victim. It is the cause only if its load is heavy, new,
 * most of the drive's traffic, and competes with another process. */
static void check_process(const struct event_context *context, struct event *event)
{
	const struct process_sample *top = context->processes;

	if (context->process_count < 2)
		return;

	bool wrote = top->write_bytes_per_s > top->read_bytes_per_s;
	double process_bytes = wrote ? top->write_bytes_per_s : top->read_bytes_per_s;
	double drive_bytes = (double)(wrote ? context->counts.write : context->counts.read).bytes;
	double all_bytes = wrote ? context->all_written_bytes : context->all_read_bytes;
	double prior_bytes_per_s =
		wrote ? context->prior_write_bytes_per_s : context->prior_read_bytes_per_s;
	double drive_bytes_per_s = drive_bytes / context->duration_s;
	char text[96] = "";

	if (drive_bytes_per_s < fmax(HEAVY_BYTES_PER_S, 3 * prior_bytes_per_s) ||
	    process_bytes < 0.6 * drive_bytes || (!top->device[0] && drive_bytes < 0.8 * all_bytes))
		return;
	APPEND(text, "while %s %s %s", top->name, wrote ? "wrote" : "read",
	       format_rate(process_bytes / context->duration_s).text);
	set_cause(event, CAUSE_OTHER_PROCESS, text);
	APPEND(event->evidence, " Its %s rose from %s to %s, mostly by %s (%d).",
	       wrote ? "writes" : "reads", format_rate(prior_bytes_per_s).text,
	       format_rate(drive_bytes_per_s).text, top->name, top->pid);
}

static void check_flush(const struct event_context *context, struct event *event)
{
	const struct request_counts *flush = &context->counts.flush;

	if (!flush->requests || (double)flush->time_ms < event->duration_ms / 2)
		return;
	set_cause(event, CAUSE_FLUSH, "while it flushed its cache");
	APPEND(event->evidence, " %s flush%s took %s.", format_count((double)flush->requests).text,
	       flush->requests > 1 ? "es" : "", format_latency((double)flush->time_ms * 1000).text);
}

/* The dirty and writeback totals are system-wide, so most writes must have gone to this drive. */
static void check_writeback(const struct event_context *context, struct event *event)
{
	const struct request_counts *write = &context->counts.write;
	char text[96] = "";

	if ((context->writeback_bytes < HEAVY_WRITEBACK_BYTES &&
	     context->unwritten_bytes < HEAVY_UNWRITTEN_BYTES) ||
	    (double)write->time_ms < event->duration_ms || write->bytes < 4 * MIB ||
	    (double)write->bytes < context->all_written_bytes / 2)
		return;

	struct short_text unwritten =
		format_capacity(fmax(context->unwritten_bytes, context->writeback_bytes));

	APPEND(text, "while %s in RAM was being written out", unwritten.text);
	set_cause(event, CAUSE_WRITEBACK, text);
	APPEND(event->evidence, " RAM held %s unwritten, and the drive took %s.", unwritten.text,
	       format_capacity((double)write->bytes).text);
}

void event_context_explain(const struct event_context *context, struct event *event)
{
	event_context_set_processes(context, event);
	if (context->was_sensor_read && event->kind == EVENT_STALL)
		APPEND(event->evidence,
		       " It coincided with ssdtop's own reading of the drive's sensor.");
	if (context->was_resetting)
		APPEND(event->evidence, " Its controller was being reset.");
	check_trim(context, event);
	check_thermal(context, event);
	check_wake_up(context, event);
	check_rebuild(context, event);
	check_link(context, event);
	if (event_is_stall_or_spike(event)) {
		check_process(context, event);
		check_flush(context, event);
		check_writeback(context, event);
	}
	text_trim(event->evidence);
}
