/* Numbers as people type and read them. Nothing here depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)
#define TIB (KIB * GIB)

/* "4096", "4k", "4KiB", "1.5G", "512 MB". Block and file sizes are binary in every spelling. */
bool parse_size(const char *text, uint64_t *bytes);
/* "0.25", "250ms", "5 s", "2min", "1h". */
bool parse_duration(const char *text, double *seconds);
/* Decimal digits only. */
bool parse_count(const char *text, uint64_t *count);

/* Returned by value, so that `format_rate(x).text` can be a printf argument. */
struct short_text {
	char text[32];
};

/* Whether rates are shown in MiB/s instead of MB/s. Set once at start. */
void units_set_binary_rates(bool binary);
bool units_binary_rates(void);

/* Each prints about three significant digits, and a dash for NAN. */
struct short_text format_rate(double bytes_per_s);    /* "2.94 GB/s" */
struct short_text format_capacity(double bytes);      /* decimal, as on a drive's box: "1 TB" */
struct short_text format_size(double bytes);          /* binary: "4 KiB", "1.5 GiB" */
struct short_text format_latency(double us);          /* "85 µs", "1.2 ms", "3 s" */
struct short_text format_count(double count);         /* "0.5", "950", "12.4k", "1.2M" */
struct short_text format_duration(double seconds);    /* "250 ms", "30 s", "5 min", "1 h 30 min" */
struct short_text format_clock(double unix_time_s);   /* local: "21:14:03" */
struct short_text format_date(double unix_time_s);    /* local: "2026-03-01 21:14" */
struct short_text format_celsius(double celsius);     /* "48 °C" */
struct short_text format_bit_rate(double bits_per_s); /* "6 Gb/s", "480 Mb/s" */

/* A duration that is an estimate, rounded up to its precision: "7 s", "45 s", "2 min". */
struct short_text format_time_left(double seconds);

struct short_text format_short_rate(double bytes_per_s); /* for narrow columns: "2.94G" */
