#include "ssdtop/base/memory.h"
#include "ssdtop/base/units.h"

#include <criterion/criterion.h>
#include <math.h>

Test(units, sizes_are_taken_as_people_type_them)
{
	static const struct {
		const char *text;
		uint64_t bytes;
	} cases[] = {
		{ "4096", 4096 },        { "4k", 4096 },         { "4KiB", 4096 },
		{ "4 kb", 4096 },        { "1.5G", 1536 * MIB }, { "1,5G", 1536 * MIB },
		{ "512 MB", 512 * MIB }, { " 2T ", 2 * TIB },    { "512B", 512 },
		{ ".5M", 512 * KIB },    { "1Gi", GIB },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint64_t bytes = 0;

		cr_expect(parse_size(cases[i].text, &bytes), "%s", cases[i].text);
		cr_expect_eq(bytes, cases[i].bytes, "%s", cases[i].text);
	}
}

Test(units, bad_and_ambiguous_sizes_are_refused)
{
	static const char *const cases[] = { "",    "k",   "-1",     "1e3",    "4x",   "4kk",
					     "1.5", "nan", "1,024k", "99999P", "0x10", "4ib" };
	uint64_t bytes;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect_not(parse_size(cases[i], &bytes), "%s", cases[i]);
}

Test(units, durations_and_counts)
{
	double seconds;
	uint64_t count;

	cr_expect(parse_duration("50ms", &seconds) && seconds == 0.05);
	cr_expect(parse_duration("0.05", &seconds) && seconds == 0.05);
	cr_expect(parse_duration("2 min", &seconds) && seconds == 120);
	cr_expect(parse_duration("1 second", &seconds) && seconds == 1);
	cr_expect(parse_duration("1minute", &seconds) && seconds == 60);
	cr_expect(parse_duration("2 hours", &seconds) && seconds == 7200);
	cr_expect_not(parse_duration("inf", &seconds));
	cr_expect(parse_count("42", &count) && count == 42);
	cr_expect_not(parse_count("18446744073709551616", &count));
	cr_expect_not(parse_count("4.5", &count));
}

#define EXPECT_FIGURE(call, wanted)                                                                \
	do {                                                                                       \
		struct short_text figure = call;                                                   \
		cr_expect_str_eq(figure.text, wanted);                                             \
	} while (0)

Test(units, figures_have_three_digits)
{
	EXPECT_FIGURE(format_rate(2.938e9), "2.94 GB/s");
	EXPECT_FIGURE(format_rate(999.7e6), "1 GB/s");
	EXPECT_FIGURE(format_rate(0), "0 B/s");
	EXPECT_FIGURE(format_rate(NAN), "–");
	EXPECT_FIGURE(format_rate(INFINITY), "–");
	EXPECT_FIGURE(format_latency(1e300), "–");
	EXPECT_FIGURE(format_celsius(-1e28), "–");
	EXPECT_FIGURE(format_capacity(1000204886016), "1 TB");
	EXPECT_FIGURE(format_size(1.5 * GIB), "1.5 GiB");
	EXPECT_FIGURE(format_latency(1234), "1.23 ms");
	EXPECT_FIGURE(format_count(12400), "12.4k");
	EXPECT_FIGURE(format_bit_rate(480e6), "480 Mb/s");
	EXPECT_FIGURE(format_duration(0), "0 s");
	EXPECT_FIGURE(format_duration(0.25), "250 ms");
	EXPECT_FIGURE(format_duration(150), "2 min 30 s");
	EXPECT_FIGURE(format_duration(3600), "1 h");
	EXPECT_FIGURE(format_time_left(0.2), "1 s");
	EXPECT_FIGURE(format_time_left(41), "45 s");
	EXPECT_FIGURE(format_time_left(95), "2 min");
	units_set_binary_rates(true);
	EXPECT_FIGURE(format_rate(100.0 * MIB), "100 MiB/s");
}
