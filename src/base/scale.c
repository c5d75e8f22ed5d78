#include "ssdtop/base/scale.h"

#include "ssdtop/base/memory.h"

#include <math.h>

#define HEADROOM 1.05
#define MIN_USED_SHARE 0.4
#define NEAR_CEILING_SHARE 0.6
#define MIN_SHOWN_SHARE 0.02 /* of the other direction's peak */
#define MIN_ROWS_DIVISOR 4
#define MIN_LOG_RATIO 10
#define MAX_UNUSED_LOG_RATIO 5

double scale_round_up(double value, bool binary)
{
	if (binary)
		return exp2(ceil(log2(value)));

	double power = pow(10, floor(log10(value))), digit = value / power;

	return power * (digit <= 4 ? ceil(digit) : 2 * ceil(digit / 2));
}

double scale_linear_top(double top, double peak, double min, double ceiling, bool binary)
{
	/* Leaving the ceiling takes a lower peak than coming to it, so the axis does not flap. */
	double near = ceiling * NEAR_CEILING_SHARE * (top == ceiling ? 0.7 : 1);

	if (ceiling > 0 && peak <= ceiling * HEADROOM && peak >= near)
		return ceiling;
	if (top > 0 && top != ceiling && peak <= top && peak >= top * MIN_USED_SHARE)
		return top;

	double needed = fmax(peak * HEADROOM, min), rounded = scale_round_up(needed, binary);
	/* Where round values double, half of the graph could stay empty: 1.5 lies between. */
	bool doubles = scale_round_up(rounded * 0.6, binary) == rounded;

	return doubles && peak > min && needed <= rounded * 0.75 ? rounded * 0.75 : rounded;
}

double scale_mirrored_top(double top, double peak, double other_peak, double min, double ceiling,
			  bool binary)
{
	if (!(peak > 0) || peak < other_peak * MIN_SHOWN_SHARE * (top > 0 ? 0.5 : 1))
		return 0;
	return scale_linear_top(top, peak, min, ceiling, binary);
}

int scale_upper_rows(int rows, double upper_top, double lower_top)
{
	int min_rows = rows >= MIN_ROWS_DIVISOR ? rows / MIN_ROWS_DIVISOR : 1;
	double share = upper_top / (upper_top + lower_top);

	return (int)fmax(min_rows, fmin(round(rows * share), rows - min_rows));
}

static double log_step_below(double value)
{
	double power = pow(10, floor(log10(value))), digit = value / power;

	return power * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
}

static double log_step_above(double value)
{
	double power = pow(10, floor(log10(value))), digit = value / power;

	return power * (digit >= 5 ? 10 : digit >= 2 ? 5 : 2);
}

struct log_range scale_log_range(struct log_range range, double lowest, double highest)
{
	if (!(lowest > 0))
		return range.low ? range : (struct log_range){ 10, 10e3 };

	struct log_range needed = { log_step_below(lowest), log_step_above(highest) };

	/* A steady value lies near the middle. */
	if (needed.high < needed.low * MIN_LOG_RATIO) {
		needed.low = log_step_below(sqrt(needed.low * needed.high / MIN_LOG_RATIO) * 1.2);
		needed.high = fmax(needed.high, needed.low * MIN_LOG_RATIO);
	}
	if (range.low && lowest >= range.low && highest <= range.high &&
	    range.high / range.low <= needed.high / needed.low * MAX_UNUSED_LOG_RATIO)
		return range;
	return needed;
}

double scale_time_step_s(double min_s)
{
	static const double steps_s[] = { 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800 };

	for (size_t i = 0; i < COUNT_OF(steps_s); i++) {
		if (steps_s[i] >= min_s)
			return steps_s[i];
	}
	return 3600 * scale_round_up(fmax(min_s / 3600, 1), false);
}
