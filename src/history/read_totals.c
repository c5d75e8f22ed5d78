/* The slowest read of a stream of samples, and the shortest freeze that they could show. */
#include "ssdtop/history/event_log.h"

#include "ssdtop/base/text.h"

#include <math.h>

double read_totals_slowest_us(const struct read_totals *totals)
{
	return fmax(totals->slowest_traced_us, totals->has_untraced ? totals->slowest_us : 0)
		       ?: NAN;
}

static void add_slowest(struct read_totals *totals, const struct device_sample *device)
{
	double before_us = read_totals_slowest_us(totals);
	/* Older recordings have only the mean, which is a lower bound too. */
	double mean_us = (device->peaks ?: device->values)[METRIC_READ_LATENCY_US];

	if (device->traced)
		totals->slowest_traced_us =
			fmax(totals->slowest_traced_us,
			     (double)device->traced->kinds[REQUEST_READ].max_ns / 1000);
	else
		totals->slowest_us =
			fmax(totals->slowest_us, fmax(device->slowest_read_us, mean_us));
	if (!(read_totals_slowest_us(totals) <= before_us))
		text_copy(totals->slowest_device, sizeof(totals->slowest_device), device->name);
}

void read_totals_add(struct read_totals *totals, const struct device_sample *devices, size_t count,
		     double interval_s)
{
	double visible_ms = 0;
	bool has_reads = false;

	for (const struct device_sample *device = devices; device < devices + count; device++) {
		visible_ms = fmax(visible_ms, device->visible_freeze_ms);
		if (!(device->values[METRIC_READ_IOPS] > 0) && !device->slowest_read_us)
			continue;
		has_reads = true;
		totals->has_untraced |= !device->traced;
		add_slowest(totals, device);
	}
	if (!has_reads && !visible_ms)
		return;
	totals->read_s += interval_s;
	if (!visible_ms)
		return;
	if (!totals->min_visible_ms || visible_ms < totals->min_visible_ms) {
		totals->min_visible_ms = visible_ms;
		totals->at_min_s = 0;
	}
	totals->at_min_s += visible_ms == totals->min_visible_ms ? interval_s : 0;
	totals->max_visible_ms = fmax(totals->max_visible_ms, visible_ms);
}

/* An array's samples do not say, nor those of an older recording. */
double read_totals_visible_ms(const struct read_totals *totals, double interval_s, bool at_worst)
{
	if (!totals->read_s)
		return NAN;
	return (at_worst ? totals->max_visible_ms : totals->min_visible_ms)
		       ?: event_unseen_stall_ms(interval_s);
}
