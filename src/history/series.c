#include "internal.h"

#include "ssdtop/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIER_POINTS (HISTORY_POINTS / 2)
#define MIN_IOPS 1e-6F

/* In both, all zeros means unknown, so memory is not touched before it is needed. */
struct tick {
	float values[METRIC_COUNT];
	float length_s;
};

struct merged {
	struct tick mean; /* over the time that is known */
	float peak[METRIC_COUNT];
};

/* Accumulates points that are being merged. */
struct sum {
	float weighted[METRIC_COUNT], weight[METRIC_COUNT], peak[METRIC_COUNT];
};

struct series {
	int top_tier;
	int64_t last_tick;
	float (*peaks)[METRIC_COUNT]; /* of `ticks`; NULL until a sample that was itself merged */
	struct tick ticks[HISTORY_POINTS];
	struct merged tiers[][TIER_POINTS]; /* from tier 1 */
};

struct series *series_new(int top_tier, int64_t last_tick)
{
	struct series *series = xcalloc(1, sizeof(*series) + top_tier * sizeof(series->tiers[0]));

	series->top_tier = top_tier;
	series->last_tick = last_tick;
	return series;
}

struct series *series_copy(const struct series *series)
{
	if (!series)
		return NULL;

	struct series *copy = series_new(series->top_tier, series->last_tick);
	size_t peaks_bytes = HISTORY_POINTS * sizeof(*series->peaks);

	memcpy(copy, series, sizeof(*series) + series->top_tier * sizeof(series->tiers[0]));
	if (series->peaks)
		copy->peaks = memcpy(xcalloc(1, peaks_bytes), series->peaks, peaks_bytes);
	return copy;
}

void series_free(struct series *series)
{
	if (series)
		free(series->peaks);
	free(series);
}

int64_t series_tier_start(int tier, int64_t last_tick)
{
	return ((last_tick >> tier) - HISTORY_POINTS + 1) * (INT64_C(1) << tier);
}

/* A recording may give a latency whose IOPS are missing, or were rounded to 0. */
static float weight_of(float iops)
{
	return iops > MIN_IOPS ? iops : MIN_IOPS;
}

static void add_values(struct sum *sum, const struct tick *mean, const float *peak)
{
	float weights[METRIC_COUNT];

	for (int metric = 0; metric < METRIC_COUNT; metric++)
		weights[metric] = mean->length_s;
	weights[METRIC_READ_LATENCY_US] *= weight_of(mean->values[METRIC_READ_IOPS]);
	weights[METRIC_WRITE_LATENCY_US] *= weight_of(mean->values[METRIC_WRITE_IOPS]);
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		float weighted = mean->values[metric] * weights[metric];

		if (isnan(weighted))
			continue;
		sum->weighted[metric] += weighted;
		sum->weight[metric] += weights[metric];
		if (peak[metric] > sum->peak[metric])
			sum->peak[metric] = peak[metric];
	}
}

/* `index` counts points of that tier's size from tick 0. */
static void add_point(struct sum *sum, const struct series *series, int tier, int64_t index)
{
	if (tier == 0) {
		const struct tick *tick = &series->ticks[index % HISTORY_POINTS];

		add_values(sum, tick,
			   series->peaks ? series->peaks[index % HISTORY_POINTS] : tick->values);
	} else {
		const struct merged *point = &series->tiers[tier - 1][index % TIER_POINTS];

		add_values(sum, &point->mean, point->peak);
	}
}

static struct merged merged_of(const struct sum *sum)
{
	struct merged point = { 0 };

	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		bool known = sum->weight[metric] > 0;

		point.mean.values[metric] =
			known ? sum->weighted[metric] / sum->weight[metric] : NAN;
		point.peak[metric] = known ? sum->peak[metric] : NAN;
		if (metric != METRIC_READ_LATENCY_US && metric != METRIC_WRITE_LATENCY_US &&
		    sum->weight[metric] > point.mean.length_s)
			point.mean.length_s = sum->weight[metric];
	}
	return point;
}

/* Each tier that starts a point at `tick` merges its oldest into the next tier, coarsest first to
 * make room. */
static void age_tiers(struct series *series, int64_t tick)
{
	for (int tier = series->top_tier; tier >= 0; tier--) {
		int64_t oldest = (tick >> tier) - HISTORY_POINTS;

		if (oldest < 0 || (tick & ((INT64_C(1) << tier) - 1)) != 0)
			continue;
		if (tier < series->top_tier) {
			struct sum sum = { 0 };

			add_point(&sum, series, tier + 1, oldest / 2);
			add_point(&sum, series, tier, oldest);
			series->tiers[tier][oldest / 2 % TIER_POINTS] = merged_of(&sum);
		}
		if (tier > 0)
			series->tiers[tier - 1][oldest % TIER_POINTS] = (struct merged){ 0 };
	}
}

static void start_peaks(struct series *series)
{
	series->peaks = xcalloc(HISTORY_POINTS, sizeof(*series->peaks));
	for (int i = 0; i < HISTORY_POINTS; i++)
		memcpy(series->peaks[i], series->ticks[i].values, sizeof(series->peaks[i]));
}

void series_extend(struct series *series, int64_t first_tick, int64_t last_tick,
		   const struct device_sample *device, double tick_s)
{
	int64_t capacity_ticks = (int64_t)HISTORY_POINTS << series->top_tier;
	struct tick known = { .length_s = (float)tick_s };
	float peaks[METRIC_COUNT];

	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		known.values[metric] = (float)device->values[metric];
		peaks[metric] = (float)(device->peaks ?: device->values)[metric];
	}
	if (device->peaks && !series->peaks)
		start_peaks(series);

	/* However long the gap, twice the capacity overwrites everything. */
	if (last_tick - series->last_tick > 2 * capacity_ticks)
		series->last_tick = last_tick - 2 * capacity_ticks;
	while (series->last_tick < last_tick) {
		int64_t tick = ++series->last_tick;

		age_tiers(series, tick);
		series->ticks[tick % HISTORY_POINTS] =
			tick >= first_tick ? known : (struct tick){ 0 };
		if (series->peaks)
			memcpy(series->peaks[tick % HISTORY_POINTS], peaks, sizeof(peaks));
	}
}

static void add_range(struct sum *sum, const struct series *series, int64_t first_tick,
		      int64_t step_ticks)
{
	int64_t last_tick = first_tick + step_ticks - 1;

	if (last_tick > series->last_tick)
		last_tick = series->last_tick;
	for (int tier = 0; tier <= series->top_tier && step_ticks >> tier; tier++) {
		int64_t tier_start = series_tier_start(tier, series->last_tick);
		int64_t from = first_tick > tier_start ? first_tick : tier_start;

		if (last_tick < first_tick)
			break;
		if (last_tick < from)
			continue;
		for (int64_t index = from >> tier; index <= last_tick >> tier; index++)
			add_point(sum, series, tier, index);
		last_tick = from - 1;
	}
}

/* Nearly every point that is drawn is a single recent tick. */
static struct history_point point_of_tick(const struct tick *tick)
{
	struct history_point point;
	float discarded_bytes = tick->values[METRIC_DISCARD_BYTES_PER_S] * tick->length_s;

	for (int metric = 0; metric < METRIC_COUNT; metric++)
		point.mean[metric] = tick->length_s > 0 ? tick->values[metric] : NAN;
	memcpy(point.peak, point.mean, sizeof(point.peak));
	point.discarded_bytes = discarded_bytes > 0 ? discarded_bytes : 0;
	return point;
}

struct history_point series_point(const struct series *series, int64_t first_tick,
				  int64_t step_ticks)
{
	if (!series || first_tick < 0)
		return point_of_tick(&(struct tick){ 0 });
	if (step_ticks == 1 && !series->peaks && first_tick <= series->last_tick &&
	    first_tick >= series_tier_start(0, series->last_tick))
		return point_of_tick(&series->ticks[first_tick % HISTORY_POINTS]);

	struct sum sum = { 0 };

	add_range(&sum, series, first_tick, step_ticks);

	struct merged merged = merged_of(&sum);
	struct history_point point = { .discarded_bytes =
					       sum.weighted[METRIC_DISCARD_BYTES_PER_S] };

	memcpy(point.mean, merged.mean.values, sizeof(point.mean));
	memcpy(point.peak, merged.peak, sizeof(point.peak));
	return point;
}
