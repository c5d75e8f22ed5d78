#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>

/* A load is in bytes per second. Each request adds this much, so that small ones count too. */
#define REQUEST_BYTES 16e3
#define MIN_LOAD 2e6 /* above logs, journals and a browser's cache */
#define MIN_LEAD_FACTOR 2
#define MIN_LEAD_S 3.0
#define MIN_FIRST_LEAD_S 0.5
#define MIN_COPY_LEAD_S 1.0 /* its verdict has already waited */
#define LAUNCH_S 1.5
/* Writeback comes in bursts, so the current device is judged by its peak. */
#define PEAK_HOLD_S 5.0
#define SOURCE_HOLD_S 120.0

static double sum_of(const struct device_sample *device, enum metric read, enum metric write)
{
	return device ? fmax(device->values[read], 0) + fmax(device->values[write], 0) : 0;
}

static double bytes_per_s_of(const struct device_sample *device)
{
	return sum_of(device, METRIC_READ_BYTES_PER_S, METRIC_WRITE_BYTES_PER_S);
}

static bool is_in_tree(const struct machine *machine, const char *name)
{
	return machine_drive(machine, name) || machine_array(machine, name);
}

/* 0 for a trickle, and for a drive whose traffic is mostly that of its array. */
static double load_of(const struct machine *machine, const struct sample *sample,
		      const struct device_sample *device)
{
	double bytes_per_s = bytes_per_s_of(device);
	double load =
		bytes_per_s + REQUEST_BYTES * sum_of(device, METRIC_READ_IOPS, METRIC_WRITE_IOPS);

	if (!device || load < MIN_LOAD || !is_in_tree(machine, device->name))
		return 0;

	const struct drive *drive = machine_drive(machine, device->name);

	for (size_t i = 0; drive && i < machine->array_count; i++) {
		const struct array *array = machine->arrays[i];

		if (array_uses(array, drive) &&
		    bytes_per_s_of(sample_device(sample, array->name)) > bytes_per_s / 2)
			return 0;
	}
	return load;
}

const char *follower_busiest(const struct machine *machine, const struct sample *sample)
{
	const char *busiest = NULL;
	double max_load = 0;

	for (size_t i = 0; i < sample->device_count; i++) {
		double load = load_of(machine, sample, &sample->devices[i]);

		if (load > max_load) {
			max_load = load;
			busiest = sample->devices[i].name;
		}
	}
	return busiest;
}

static struct follow_choice choice_of(const char *device, const char *source)
{
	struct follow_choice choice = { 0 };

	text_copy(choice.device, sizeof(choice.device), device);
	if (!text_equal(source, device))
		text_copy(choice.source, sizeof(choice.source), source);
	return choice;
}

static bool is_same_choice(const struct follow_choice *a, const struct follow_choice *b)
{
	return text_equal(a->device, b->device) && text_equal(a->source, b->source);
}

/* Counts an interval in the candidate's favour, and changes to it after `needed_s`. */
static void add_lead(struct follower *follower, struct follow_choice candidate,
		     const struct sample *sample, double needed_s)
{
	if (!is_same_choice(&candidate, &follower->candidate))
		follower->lead_s = 0;
	follower->candidate = candidate;
	follower->lead_s += sample->interval_s - sample->unwatched_s;
	if (follower->lead_s < needed_s)
		return;
	*follower = (struct follower){ .choice = candidate, .watched_s = follower->watched_s };
}

static void follow_copy(struct follower *follower, const struct sample *sample,
			const struct copy_verdict *copy, bool is_launch)
{
	struct follow_choice ends = choice_of(copy->target, copy->source);
	bool has_other_copy = *follower->choice.source && follower->source_age_s < MIN_LEAD_S &&
			      !is_same_choice(&ends, &follower->choice);
	double needed_s = MIN_COPY_LEAD_S;

	if (has_other_copy && !is_launch)
		needed_s = MIN_LEAD_S;
	else if (is_launch || text_equal(ends.device, follower->choice.device))
		needed_s = 0;
	add_lead(follower, ends, sample, needed_s);
}

static bool is_clearly_busier(const struct follower *follower, const struct machine *machine,
			      const struct sample *sample, const char *name)
{
	return name && load_of(machine, sample, sample_device(sample, name)) >
			       MIN_LEAD_FACTOR * follower->peak_load;
}

/* A candidate stays until its lead is used up, so two equally busy drives do not cancel out. */
static void follow_load(struct follower *follower, const struct machine *machine,
			const struct sample *sample, bool is_launch)
{
	const char *name = follower->lead_s > 0 ? follower->candidate.device
						: follower_busiest(machine, sample);
	/* Until anything has been busy, the graphs show nothing that could be lost. */
	double needed_s = is_launch ? 0 : *follower->choice.device ? MIN_LEAD_S : MIN_FIRST_LEAD_S;

	if (is_clearly_busier(follower, machine, sample, name))
		add_lead(follower, choice_of(name, ""), sample, needed_s);
	else
		follower->lead_s = fmax(follower->lead_s - sample->interval_s, 0);
}

static void update_peak(struct follower *follower, const struct machine *machine,
			const struct sample *sample)
{
	double load = load_of(machine, sample, sample_device(sample, follower->choice.device));

	follower->peak_age_s += sample->interval_s;
	/* A burst near the peak renews it, so that it does not expire between two bursts. */
	if (load * MIN_LEAD_FACTOR >= follower->peak_load || follower->peak_age_s > PEAK_HOLD_S) {
		follower->peak_load = load;
		follower->peak_age_s = 0;
	}
}

/* The graphs of a copy show only its source's reads and its target's writes. */
static bool hides_traffic(const struct follow_choice *choice, const struct sample *sample)
{
	const struct device_sample *source = sample_device(sample, choice->source);
	const struct device_sample *target = sample_device(sample, choice->device);

	if (!source || !target)
		return false;

	double shown = fmax(source->values[METRIC_READ_BYTES_PER_S], 0) +
		       fmax(target->values[METRIC_WRITE_BYTES_PER_S], 0);

	return target->values[METRIC_READ_BYTES_PER_S] > fmax(shown, MIN_LOAD);
}

void follower_add(struct follower *follower, const struct machine *machine,
		  const struct sample *sample, const struct copy_verdict *copy)
{
	struct follow_choice *choice = &follower->choice;
	bool is_launch = follower->watched_s < LAUNCH_S;
	bool is_copying = copy->is_copying && *copy->source && is_in_tree(machine, copy->target);

	follower->watched_s += sample->interval_s;
	follower->source_age_s += sample->interval_s;
	if (*choice->device && !is_in_tree(machine, choice->device))
		*follower = (struct follower){ .watched_s = follower->watched_s };
	follower->hidden_s = !is_copying && hides_traffic(choice, sample)
				     ? follower->hidden_s + sample->interval_s
				     : 0;
	if (*choice->source &&
	    (follower->source_age_s > SOURCE_HOLD_S || follower->hidden_s >= MIN_COPY_LEAD_S ||
	     !is_in_tree(machine, choice->source)))
		choice->source[0] = '\0';
	update_peak(follower, machine, sample);
	if (is_copying)
		follow_copy(follower, sample, copy, is_launch);
	else
		follow_load(follower, machine, sample, is_launch);
	if (!follower->peak_load)
		update_peak(follower, machine, sample);
}
