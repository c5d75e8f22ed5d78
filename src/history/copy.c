/* Finds what limits a copy: first the side that it waits for, then whether heat, a link or a full
 * cache explains why that side is slow. */
#include "ssdtop/history/copy.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>
#include <stdlib.h>

#define TIME_CONSTANT_S 1.5
#define MAX_UNEXPLAINED_PERCENT 30
#define MIN_BACKLOG_BYTES (1.0 * MIB)
#define MIN_COPY_BYTES_PER_S 4e6
#define MIN_COPY_UNWRITTEN_BYTES 100e6
#define SIGNIFICANT_SHARE 0.25 /* of the copy's rate; less is background I/O */
#define SIMILAR_RATIO 1.4
#define MIN_GROWTH_SHARE 0.2
#define NEAR_LIMIT_SHARE 0.9
#define FULL_LINK_SHARE 0.8 /* packet headers take the rest of the line rate */
#define SOURCE_DONE_AFTER_S 0.7
#define MIN_BACKLOG_S 2
#define MIN_BACKLOG_SAMPLES 3
#define MIN_BUSY_DEPTH 0.7
#define MAX_IDLE_DEPTH 0.3
#define MIN_WAITING_PERCENT 30

/* Moving averages of one direction of one device. */
struct flow {
	double bytes_per_s;
	double depth; /* mean requests in flight */
};

struct device_flows {
	char name[DEVICE_NAME_SIZE];
	struct flow read, write;
	double since_read_s;
};

struct copy_window {
	struct device_flows *devices;
	size_t device_count;
	double dirtied_bytes_per_s, drained_bytes_per_s; /* into the page cache, and out of it */
	double pressure_percent;                         /* PSI "some" for I/O */
	double unexplained_percent; /* the part of that beyond the drives' busy time */
	double waiting_percent;     /* the pressure, or NAN while it is inflated */
	bool is_pressure_inflated;
	/* The rest are not averaged. */
	double unwritten_bytes, dirty_limit_bytes;
	double backlog_s; /* how long every sample has found pages under writeback */
	int backlog_samples;
};

struct copy_side {
	const char *name; /* NULL: there is none, or more than one */
	struct flow flow;
};

enum role { SOURCE, DESTINATION };

struct route {
	struct copy_side source, destination;
	bool is_buffered;
};

struct copy_window *copy_window_new(void)
{
	struct copy_window *window = xcalloc(1, sizeof(*window));

	window->unwritten_bytes = window->dirty_limit_bytes = window->waiting_percent =
		window->pressure_percent = NAN;
	return window;
}

void copy_window_free(struct copy_window *window)
{
	if (window)
		free(window->devices);
	free(window);
}

static void update_mean(double *mean, double value, double weight)
{
	*mean += weight * ((value > 0 ? value : 0) - *mean);
}

static void update_flow(struct flow *flow, const struct request_counts *counts, double interval_s,
			double weight)
{
	update_mean(&flow->bytes_per_s, (double)counts->bytes / interval_s, weight);
	update_mean(&flow->depth, (double)counts->time_ms / 1000 / interval_s, weight);
}

static void add_devices(struct copy_window *window, const struct sample *sample, double weight)
{
	if (window->device_count < sample->device_count)
		window->devices = xreallocarray(window->devices, sample->device_count,
						sizeof(*window->devices));
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];
		struct device_flows *flows = &window->devices[i];

		if (i >= window->device_count || device->first ||
		    !text_equal(flows->name, device->name)) {
			*flows = (struct device_flows){ 0 };
			text_copy(flows->name, sizeof(flows->name), device->name);
		}
		update_flow(&flows->read, &device->counts.read, sample->interval_s, weight);
		update_flow(&flows->write, &device->counts.write, sample->interval_s, weight);
		flows->since_read_s =
			device->counts.read.bytes ? 0 : flows->since_read_s + sample->interval_s;
	}
	window->device_count = sample->device_count;
}

/* A program that sleeps in io_uring counts as waiting for I/O. Pressure that was far above the
 * drives' busy time is ignored until it has fallen again. */
static void add_pressure(struct copy_window *window, const struct sample *sample, double weight)
{
	double pressure = sample->system.some_waiting_percent, busy_ms = 0;

	for (size_t i = 0; i < sample->device_count; i++) {
		const struct io_counts *counts = &sample->devices[i].counts;

		busy_ms += sample->devices[i].pause.was_silent
				   ? sample->interval_s * 1000
				   : (double)(counts->read.time_ms + counts->write.time_ms +
					      counts->discard.time_ms + counts->flush.time_ms);
	}
	if (isnan(window->pressure_percent) || isnan(pressure))
		window->pressure_percent = pressure;
	else
		update_mean(&window->pressure_percent, pressure, weight);
	update_mean(&window->unexplained_percent, pressure - busy_ms / 10 / sample->interval_s,
		    weight);
	if (window->unexplained_percent >= MAX_UNEXPLAINED_PERCENT)
		window->is_pressure_inflated = true;
	else if (window->pressure_percent < MAX_UNEXPLAINED_PERCENT)
		window->is_pressure_inflated = false;
	window->waiting_percent = window->is_pressure_inflated ? NAN : window->pressure_percent;
}

void copy_window_add(struct copy_window *window, const struct sample *sample)
{
	const struct system_sample *system = &sample->system;
	double unwritten_bytes = system->dirty_bytes + system->writeback_bytes;
	double weight = 1 - exp(-sample->interval_s / TIME_CONSTANT_S);
	bool has_backlog = system->writeback_bytes >= MIN_BACKLOG_BYTES;

	if (!(sample->interval_s > 0))
		return;
	add_devices(window, sample, weight);
	update_mean(&window->dirtied_bytes_per_s, system->dirtied_bytes_per_s, weight);
	update_mean(&window->drained_bytes_per_s,
		    system->dirtied_bytes_per_s -
			    (unwritten_bytes - window->unwritten_bytes) / sample->interval_s,
		    weight);
	add_pressure(window, sample, weight);
	window->unwritten_bytes = unwritten_bytes;
	window->dirty_limit_bytes = system->dirty_limit_bytes;
	window->backlog_s = has_backlog ? window->backlog_s + sample->interval_s : 0;
	window->backlog_samples = has_backlog ? window->backlog_samples + 1 : 0;
}

static bool is_part_of(const struct machine *machine, const char *part, const char *whole)
{
	const struct array *array = machine_array(machine, whole);
	const struct drive *drive = array ? machine_drive(machine, part) : NULL;

	return text_equal(part, whole) || (drive && array_uses(array, drive));
}

static bool has_backlog(const struct copy_window *window)
{
	return window->backlog_s >= MIN_BACKLOG_S && window->backlog_samples >= MIN_BACKLOG_SAMPLES;
}

/* Deleting a file also drops dirty pages, so the drives must show the bytes too. */
static double written_back_bytes_per_s(const struct copy_window *window)
{
	double written_bytes_per_s = 0;

	for (size_t i = 0; i < window->device_count; i++)
		written_bytes_per_s += window->devices[i].write.bytes_per_s;
	return fmin(window->drained_bytes_per_s, written_bytes_per_s);
}

static bool are_similar(double a, double b)
{
	return a <= SIMILAR_RATIO * b && b <= SIMILAR_RATIO * a;
}

static struct flow flow_matching_rate(const struct device_flows *device, enum role role,
				      double rate_bytes_per_s)
{
	struct flow flow = role == SOURCE ? device->read : device->write;
	bool fits = isnan(rate_bytes_per_s) ? flow.bytes_per_s >= MIN_COPY_BYTES_PER_S / 2
					    : are_similar(flow.bytes_per_s, rate_bytes_per_s);

	/* The averages linger after a source has finished. */
	return fits && (role != SOURCE || device->since_read_s < SOURCE_DONE_AFTER_S)
		       ? flow
		       : (struct flow){ 0 };
}

/* The only device that reads or writes at about this rate, or the busiest if the rate is NAN. An
 * array is preferred to its drives. */
static struct copy_side find_side(const struct machine *machine, const struct copy_window *window,
				  enum role role, double rate_bytes_per_s)
{
	struct copy_side best = { 0 };

	for (size_t i = 0; i < window->device_count; i++) {
		const struct device_flows *device = &window->devices[i];
		struct flow flow = flow_matching_rate(device, role, rate_bytes_per_s);

		if (flow.bytes_per_s > best.flow.bytes_per_s ||
		    (is_part_of(machine, best.name, device->name) &&
		     flow.bytes_per_s * SIMILAR_RATIO > best.flow.bytes_per_s))
			best = (struct copy_side){ device->name, flow };
	}
	for (size_t i = 0; best.name && i < window->device_count; i++) {
		const struct device_flows *device = &window->devices[i];

		if (flow_matching_rate(device, role, rate_bytes_per_s).bytes_per_s >
			    SIGNIFICANT_SHARE * best.flow.bytes_per_s &&
		    !is_part_of(machine, device->name, best.name))
			best.name = NULL;
	}
	return best;
}

/* In a buffered copy the source reads as fast as pages are dirtied, and the destination writes as
 * fast as they are cleaned. That tells them from drives busy with something else. */
static struct route find_route(const struct machine *machine, const struct copy_window *window)
{
	double in = window->dirtied_bytes_per_s, out = written_back_bytes_per_s(window);
	struct route route = { .destination = find_side(machine, window, DESTINATION, NAN) };

	route.is_buffered = has_backlog(window) ||
			    fmax(in, out) > SIGNIFICANT_SHARE * route.destination.flow.bytes_per_s;
	route.source = find_side(machine, window, SOURCE,
				 route.is_buffered ? in : route.destination.flow.bytes_per_s);
	/* Writeback completes in bursts, so the rate only decides between several writers. */
	if (route.is_buffered && (!route.destination.name ||
				  out < SIGNIFICANT_SHARE * route.destination.flow.bytes_per_s))
		route.destination = find_side(machine, window, DESTINATION, out);
	return route;
}

/* A drive that serves requests in parallel may have spare capacity though it is never idle, so some
 * task must also be waiting. */
static bool is_waited_for(const struct machine *machine, const struct copy_window *window,
			  struct copy_side side)
{
	const struct drive *drive = machine_drive(machine, side.name);

	if (side.flow.depth < MIN_BUSY_DEPTH)
		return false;
	return window->waiting_percent >= MIN_WAITING_PERCENT ||
	       (isnan(window->waiting_percent) && drive && !drive_is_flash(drive));
}

static enum copy_limit slower_side(const struct machine *machine, const struct copy_window *window,
				   struct route route)
{
	struct copy_side source = route.source, destination = route.destination;
	double growth = window->dirtied_bytes_per_s - destination.flow.bytes_per_s;
	double min_growth = MIN_GROWTH_SHARE * destination.flow.bytes_per_s;
	bool is_throttled = window->unwritten_bytes >= NEAR_LIMIT_SHARE * window->dirty_limit_bytes;
	bool has_separate_source = source.name && !text_equal(source.name, destination.name);

	if (route.is_buffered && (has_backlog(window) || is_throttled)) {
		/* If dirty memory is steady, the drive may just be keeping up. If it shrinks while
		 * the source is still busy, the drive is catching up. */
		bool is_behind = is_throttled || growth > min_growth ||
				 (has_separate_source ? source.flow.depth <= MAX_IDLE_DEPTH
						      : growth < -min_growth);

		return is_behind && destination.name && destination.flow.depth >= MIN_BUSY_DEPTH
			       ? LIMIT_DESTINATION
			       : LIMIT_UNKNOWN;
	}
	if (!has_separate_source)
		return LIMIT_UNKNOWN;
	if (is_waited_for(machine, window, source) &&
	    (route.is_buffered || destination.flow.depth <= MAX_IDLE_DEPTH))
		return LIMIT_SOURCE;
	if (!route.is_buffered && destination.name && is_waited_for(machine, window, destination) &&
	    source.flow.depth <= MAX_IDLE_DEPTH)
		return LIMIT_DESTINATION;
	return LIMIT_UNKNOWN;
}

/* Events name a drive or an array, or a shared link by its node. */
static bool event_affects(const struct machine *machine, const struct event *event,
			  const char *name)
{
	if (is_part_of(machine, event->device, name))
		return true;
	for (size_t i = 0; event->kind == EVENT_LINK_FULL && i < machine->drive_count; i++) {
		if (!is_part_of(machine, machine->drives[i]->name, name))
			continue;
		for (const struct node *node = machine->drives[i]->parent; node;
		     node = node->parent) {
			if (text_equal(node->name, event->device))
				return true;
		}
	}
	return false;
}

static bool set_limit(struct copy_verdict *verdict, enum copy_limit limit, const char *device)
{
	verdict->limit = limit;
	text_copy(verdict->device, sizeof(verdict->device), device);
	return true;
}

/* Heat comes first, as it also makes a write's speed drop. */
static bool find_cause(const struct machine *machine, struct event_list ongoing,
		       struct copy_side side, enum role role, struct copy_verdict *verdict)
{
	static const struct {
		enum event_kind kind;
		enum copy_limit limit;
	} causes[] = { { EVENT_THROTTLE, LIMIT_HEAT },
		       { EVENT_LINK_FULL, LIMIT_LINK },
		       { EVENT_WRITE_CLIFF, LIMIT_CACHE } };

	if (!side.name)
		return false;
	for (size_t s = 0; s < COUNT_OF(causes); s++) {
		for (size_t i = 0; i < ongoing.count; i++) {
			const struct event *event = &ongoing.items[i];

			if (event->kind == causes[s].kind &&
			    event_affects(machine, event, side.name) &&
			    (role == DESTINATION || event->kind != EVENT_WRITE_CLIFF))
				return set_limit(verdict, causes[s].limit, event->device);
		}
	}

	const struct drive *drive = machine_drive(machine, side.name);
	const struct array *array = machine_array(machine, side.name);
	uint64_t ceiling = drive   ? drive->ceiling_bytes_per_s
			   : array ? array->ceiling_bytes_per_s
				   : 0;

	/* A link that exceeds its line rate is emulated. */
	return ceiling && side.flow.bytes_per_s >= FULL_LINK_SHARE * (double)ceiling &&
	       side.flow.bytes_per_s <= (double)ceiling &&
	       set_limit(verdict, LIMIT_LINK, side.name);
}

static double time_left_s(const struct copy_window *window, struct copy_side destination)
{
	double bytes_per_s =
		destination.name ? destination.flow.bytes_per_s : written_back_bytes_per_s(window);

	return has_backlog(window) && bytes_per_s >= 1 ? window->unwritten_bytes / bytes_per_s
						       : NAN;
}

struct copy_verdict copy_evaluate(const struct machine *machine, const struct copy_window *window,
				  struct event_list ongoing)
{
	struct route route = find_route(machine, window);
	struct copy_verdict verdict = {
		.is_copying = window->dirtied_bytes_per_s >= MIN_COPY_BYTES_PER_S ||
			      route.destination.flow.bytes_per_s >= MIN_COPY_BYTES_PER_S ||
			      window->unwritten_bytes >= MIN_COPY_UNWRITTEN_BYTES ||
			      has_backlog(window),
		.unwritten_bytes = window->unwritten_bytes,
		.left_s = time_left_s(window, route.destination),
		.waiting_percent = window->waiting_percent,
	};

	if (!verdict.is_copying)
		return verdict;

	enum copy_limit slower = slower_side(machine, window, route);

	text_copy(verdict.source, sizeof(verdict.source), route.source.name ?: "");
	text_copy(verdict.target, sizeof(verdict.target), route.destination.name ?: "");
	verdict.bytes_per_s = route.destination.flow.bytes_per_s;
	if (slower != LIMIT_UNKNOWN)
		set_limit(&verdict, slower,
			  slower == LIMIT_SOURCE ? route.source.name : route.destination.name);
	if (slower != LIMIT_SOURCE &&
	    find_cause(machine, ongoing, route.destination, DESTINATION, &verdict))
		return verdict;
	if (slower != LIMIT_DESTINATION)
		find_cause(machine, ongoing, route.source, SOURCE, &verdict);
	return verdict;
}
