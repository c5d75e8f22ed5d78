#include "ssdtop/base/scale.h"

#include <criterion/criterion.h>
#include <math.h>

Test(scale, tops_are_round)
{
	cr_expect_eq(scale_round_up(130e6, false), 200e6);
	cr_expect_eq(scale_round_up(400, false), 400);
	cr_expect_eq(scale_round_up(401, false), 600);
	cr_expect_eq(scale_round_up(3e6, true), 4 << 20);
}

Test(scale, an_axis_grows_at_once_and_shrinks_late)
{
	cr_expect_eq(scale_linear_top(100, 120, 1, 0, false), 150);
	cr_expect_eq(scale_linear_top(100, 160, 1, 0, false), 200);
	cr_expect_eq(scale_linear_top(200, 90, 1, 0, false), 200);
	cr_expect_eq(scale_linear_top(200, 40, 1, 0, false), 60);
	cr_expect_eq(scale_linear_top(0, 0, 100, 0, false), 100);
}

Test(scale, the_ceiling_is_the_top_only_while_the_data_is_near_it)
{
	cr_expect_eq(scale_linear_top(0, 0, 1e6, 3938e6, false), 1e6);
	cr_expect_eq(scale_linear_top(0, 2900e6, 1e6, 3938e6, false), 3938e6);
	cr_expect_eq(scale_linear_top(0, 1800e6, 1e6, 3938e6, false), 2e9);
	cr_expect_eq(scale_linear_top(3938e6, 1800e6, 1e6, 3938e6, false), 3938e6);
	cr_expect_eq(scale_linear_top(3938e6, 700e6, 1e6, 3938e6, false), 800e6);
	cr_expect_eq(scale_linear_top(250e6, 800e6, 1e6, 250e6, false), 1e9, "never cut off");
}

Test(scale, a_direction_leaves_the_graph_later_than_it_enters)
{
	cr_expect_eq(scale_mirrored_top(100, 0, 0, 1, 0, false), 0);
	cr_expect_eq(scale_mirrored_top(0, 15, 1000, 1, 0, false), 0);
	cr_expect_eq(scale_mirrored_top(0, 25, 1000, 1, 0, false), 30);
	cr_expect_eq(scale_mirrored_top(30, 15, 1000, 1, 0, false), 30);
	cr_expect_eq(scale_mirrored_top(30, 5, 1000, 1, 0, false), 0);
}

Test(scale, two_directions_share_the_rows_in_proportion)
{
	cr_expect_eq(scale_upper_rows(12, 600, 600), 6);
	cr_expect_eq(scale_upper_rows(12, 800, 400), 8);
	cr_expect_eq(scale_upper_rows(12, 10, 400), 3);
	cr_expect_eq(scale_upper_rows(4, 400, 10), 3);
}

Test(scale, a_log_axis_holds_the_data_and_holds_still)
{
	struct log_range range = scale_log_range((struct log_range){ 0 }, 80, 2500);

	cr_expect(range.low == 50 && range.high == 5000);
	range = scale_log_range(range, 200, 3000);
	cr_expect(range.low == 50 && range.high == 5000);
	range = scale_log_range(range, NAN, NAN);
	cr_expect(range.low == 50 && range.high == 5000);
	range = scale_log_range(range, 200, 840e3);
	cr_expect(range.low == 200 && range.high == 1e6);
	range = scale_log_range(range, 300, 310);
	cr_expect(range.low == 100 && range.high == 1000);
}

Test(scale, a_log_axis_holds_any_steady_value)
{
	for (int i = 0; i < 600; i++) {
		double value = pow(10, i / 100.0 - 1);
		struct log_range range = scale_log_range((struct log_range){ 0 }, value, value);

		cr_assert(range.low <= value && value < range.high, "%g", value);
		cr_assert_float_eq(range.high / range.low, 10, 1e-9, "%g", value);
	}
}
