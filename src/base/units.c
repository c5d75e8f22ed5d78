#include "ssdtop/base/units.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static bool binary_rates;

void units_set_binary_rates(bool binary)
{
	binary_rates = binary;
}

bool units_binary_rates(void)
{
	return binary_rates;
}

static struct short_text unknown(void)
{
	return text_is_ascii() ? (struct short_text){ "-" } : (struct short_text){ "–" };
}

/* `units` ends with NULL; each is `base` times the one before. */
static struct short_text scaled(double value, double base, const char *const *units)
{
	struct short_text out;

	for (; fabs(value) >= 999.5 && units[1]; units++)
		value /= base;
	if (isnan(value) || fabs(value) > 1e15) /* too long to show */
		return unknown();

	int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;

	snprintf(out.text, sizeof(out.text), "%.*f", decimals, value);

	size_t length = strlen(out.text);

	while (decimals && out.text[length - 1] == '0')
		out.text[--length] = '\0';
	if (out.text[length - 1] == '.')
		out.text[length - 1] = '\0';
	text_append(out.text, sizeof(out.text), "%s", *units);
	return out;
}

#define UNITS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct short_text format_rate(double bytes_per_s)
{
	if (binary_rates)
		return scaled(round(bytes_per_s), 1024,
			      UNITS(" B/s", " KiB/s", " MiB/s", " GiB/s", " TiB/s"));
	return scaled(round(bytes_per_s), 1000, UNITS(" B/s", " kB/s", " MB/s", " GB/s", " TB/s"));
}

struct short_text format_short_rate(double bytes_per_s)
{
	struct short_text out = format_rate(bytes_per_s);
	char *blank = strchr(out.text, ' ');

	if (blank) {
		blank[0] = blank[1];
		blank[1] = '\0';
	}
	return out;
}

struct short_text format_capacity(double bytes)
{
	return scaled(bytes, 1000, UNITS(" B", " kB", " MB", " GB", " TB", " PB", " EB"));
}

struct short_text format_size(double bytes)
{
	return scaled(bytes, 1024, UNITS(" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"));
}

struct short_text format_latency(double us)
{
	return scaled(us >= 10 ? round(us) : us, 1000,
		      UNITS(text_is_ascii() ? " us" : " µs", " ms", " s"));
}

struct short_text format_count(double count)
{
	return scaled(count, 1000, UNITS("", "k", "M", "G"));
}

struct short_text format_bit_rate(double bits_per_s)
{
	return scaled(bits_per_s, 1000, UNITS(" b/s", " kb/s", " Mb/s", " Gb/s"));
}

struct short_text format_celsius(double celsius)
{
	/* Adding 0 turns -0 into 0. */
	return scaled(round(celsius) + 0, INFINITY, UNITS(text_is_ascii() ? " C" : " °C"));
}

struct short_text format_duration(double seconds)
{
	struct short_text out;

	if (!isfinite(seconds) || seconds > 1e12)
		return unknown();
	if (seconds > 0 && seconds < 119.5)
		return scaled(seconds * 1000, 1000, UNITS(" ms", " s"));

	bool hours = seconds >= 3599.5;
	long count = lround(fmax(seconds, 0) / (hours ? 60 : 1));

	if (count < 60)
		snprintf(out.text, sizeof(out.text), "%ld s", count);
	else
		snprintf(out.text, sizeof(out.text), "%ld %s", count / 60, hours ? "h" : "min");
	if (count > 60 && count % 60)
		text_append(out.text, sizeof(out.text), " %ld %s", count % 60, hours ? "min" : "s");
	return out;
}

struct short_text format_time_left(double seconds)
{
	double step_s = seconds < 20 ? 1 : seconds < 90 ? 5 : 60;

	return format_duration(ceil(seconds / step_s) * step_s);
}

struct short_text format_clock(double unix_time_s)
{
	time_t whole = unix_time_s > 0 && unix_time_s < 1e12 ? (time_t)unix_time_s : 0;
	struct short_text out = { "start" };
	struct tm local;

	if (whole && localtime_r(&whole, &local))
		strftime(out.text, sizeof(out.text), "%H:%M:%S", &local);
	return out;
}

struct short_text format_date(double unix_time_s)
{
	time_t whole = unix_time_s > 0 && unix_time_s < 1e11 ? (time_t)unix_time_s : 0;
	struct short_text out = unknown();
	struct tm local;

	if (whole && localtime_r(&whole, &local))
		strftime(out.text, sizeof(out.text), "%F %H:%M", &local);
	return out;
}
