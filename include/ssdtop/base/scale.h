/* Round axis ranges that stay stable from frame to frame. */
#pragma once

#include <stdbool.h>

/* The smallest of 1, 2, 3, 4, 6 or 8 times a power of ten (or, if `binary`, the smallest power of
 * two) that is not below `value`. */
double scale_round_up(double value, bool binary);

/* The next top of a linear axis. It grows at once, but shrinks only once the data would use less
 * than 40% of it. `ceiling` (0: unknown) is the top while the data is near it. */
double scale_linear_top(double top, double peak, double min, double ceiling, bool binary);

/* The same for one of two directions that share a graph; 0 while it is too small beside the other
 * to get any height. It takes a lower peak to leave the graph than to enter it. */
double scale_mirrored_top(double top, double peak, double other_peak, double min, double ceiling,
			  bool binary);

/* Splits the rows in proportion to the tops, but leaves each direction a quarter. */
int scale_upper_rows(int rows, double upper_top, double lower_top);

/* The ends of a log axis: each 1, 2 or 5 times a power of ten, or 0 until they are chosen. */
struct log_range {
	double low, high;
};

/* What a graph keeps from one frame to the next. */
struct axis {
	double tops[2]; /* of each direction */
	struct log_range range;
};

/* It grows at once, but shrinks only once much of it is unused. `lowest` and `highest` are NAN
 * without data. */
struct log_range scale_log_range(struct log_range range, double lowest, double highest);

/* A round time, at least `min_s`, for the ticks on a time axis. */
double scale_time_step_s(double min_s);
