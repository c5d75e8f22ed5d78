/* The busiest copy or stream of writes and what limits it, from the last few seconds. No I/O. */
#pragma once

#include "ssdtop/history/process_table.h"
#include "ssdtop/model/machine.h"

enum copy_limit {
	LIMIT_UNKNOWN, /* not enough evidence */
	LIMIT_SOURCE,
	LIMIT_TARGET,
	LIMIT_CACHE,
	LIMIT_HEAT,
	LIMIT_LINK,
	LIMIT_UPLINK,
	LIMIT_WRITEBACK,
	LIMIT_SMALL_FILES,
	LIMIT_SYNC,
	LIMIT_PROGRAM,
	LIMIT_COUNT
};

extern const char *const copy_limit_names[LIMIT_COUNT]; /* in JSON; NULL for unknown */

/* What was seen, where the limit's name does not say it. */
enum copy_detail {
	DETAIL_NONE,
	/* Of LIMIT_PROGRAM. */
	DETAIL_COMPUTES,
	DETAIL_SLEEPS,
	DETAIL_SMALL_REQUESTS,
	/* Of LIMIT_UNKNOWN. */
	DETAIL_FILLS_RAM,
	DETAIL_TAKES_TURNS,
	DETAIL_BUSY_AND_SYNCS,
};

struct copy_cause {
	enum copy_limit limit;
	enum copy_detail detail;
	char device[DEVICE_NAME_SIZE]; /* the drive, array or shared link that is the limit */
};

/* NAN or empty where unknown. */
struct copy_verdict {
	bool is_copying; /* or any other sustained write, until it has left RAM */
	char source[DEVICE_NAME_SIZE], target[DEVICE_NAME_SIZE]; /* drives or arrays */
	char program[PROCESS_NAME_SIZE];
	double bytes_per_s;
	struct copy_cause cause;
	bool is_source_inferred; /* from its pace */
	bool has_data_in_ram;
	bool is_draining;       /* the program writes no more */
	double unwritten_bytes; /* in RAM, for all drives */
	double left_s;          /* until that is on a drive; NAN unless it is being written out */
	double waiting_percent; /* I/O pressure */
};

struct copy_window;

/* `focus` is NULL, or as for usage_focus(). */
struct copy_window *copy_window_new(const char *const *focus);
void copy_window_free(struct copy_window *window); /* accepts NULL */

/* `processes` already holds the sample. */
struct copy_verdict copy_window_add(struct copy_window *window, const struct machine *machine,
				    const struct sample *sample,
				    const struct process_table *processes);

#define COPY_TEXT_SIZE 320

/* Sentences about the limit and what is still in RAM; empty if there is nothing to say. The brief
 * form fits in 76 columns. */
void copy_describe(char text[COPY_TEXT_SIZE], const struct copy_verdict *copy, bool is_brief);

/* The same after a sentence on what is copied, for output that has no list of processes beside it.
 */
void copy_describe_whole(char text[COPY_TEXT_SIZE], const struct copy_verdict *copy);
