/* Per-process I/O, accumulated from samples. Rates are updated once per step, about a second. */
#pragma once

#include "ssdtop/model/sample.h"

#define PROCESS_POINTS 30
#define MAX_PROCESS_PARTS 4

/* A process's traffic on one drive. */
struct process_part {
	char device[DEVICE_NAME_SIZE]; /* empty: it is not known which */
	float read_bytes_per_s, write_bytes_per_s;
	float new_read_bytes, new_write_bytes; /* in the current step */
};

struct process_entry {
	struct process_sample process; /* with the rates of the last step, on all drives */
	double read_bytes, written_bytes, active_s;
	struct process_part parts[MAX_PROCESS_PARTS]; /* the first is the one without a drive */
	float points[PROCESS_POINTS]; /* a rate for each step, negative for a writer or a copy */
};

/* A zeroed one is empty. */
struct process_table {
	struct process_entry *entries;
	size_t count;
	struct transfer transfers[MAX_TRANSFERS]; /* the latest; pid 0: none */
	double time_s, unix_time_s, step_s;
	bool others_hidden;
};

void process_table_add(struct process_table *table, const struct sample *sample);
struct process_table process_table_copy(const struct process_table *table);
void process_table_release(struct process_table *table);

const struct process_entry *process_table_entry(const struct process_table *table, int pid);

/* NULL unless it is among the busiest, and its descriptors could be read. */
const struct transfer *process_table_transfer(const struct process_table *table, int pid);

bool process_is_same(const struct process_sample *a, const struct process_sample *b);
