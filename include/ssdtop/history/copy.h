/* The progress of a file copy and what limits it, from the last few seconds of samples. No I/O. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

enum copy_limit {
	LIMIT_UNKNOWN, /* not enough evidence */
	LIMIT_SOURCE,
	LIMIT_DESTINATION,
	LIMIT_LINK,
	LIMIT_CACHE,
	LIMIT_HEAT,
};

/* NAN or empty where unknown. */
struct copy_verdict {
	bool is_copying;        /* or any other sustained write */
	double unwritten_bytes; /* in RAM */
	double left_s;          /* until that is on a drive; NAN unless it is being written out */
	double waiting_percent; /* I/O pressure */
	char source[DEVICE_NAME_SIZE], target[DEVICE_NAME_SIZE]; /* drives or arrays */
	double bytes_per_s;
	enum copy_limit limit;
	char device[DEVICE_NAME_SIZE]; /* the drive, array or shared link that is the limit */
};

struct copy_window;

struct copy_window *copy_window_new(void);
void copy_window_free(struct copy_window *window); /* accepts NULL */
void copy_window_add(struct copy_window *window, const struct sample *sample);

struct copy_verdict copy_evaluate(const struct machine *machine, const struct copy_window *window,
				  struct event_list ongoing);

#define COPY_TEXT_SIZE 256

/* Sentences about the limit and what is still in RAM; empty without a copy. The brief form fits in
 * 76 columns. */
void copy_describe(char text[COPY_TEXT_SIZE], const struct copy_verdict *copy, bool is_brief);
