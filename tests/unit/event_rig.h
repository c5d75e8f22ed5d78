/* Simulated drives that serve one request at a time, watched by the real meters and detector. */
#pragma once

#include "../../src/monitor/events/internal.h"
#include "../../src/monitor/internal.h"

#include "ssdtop/base/units.h"

#include <criterion/criterion.h>
#include <math.h>

#define RIG_DRIVES 2
#define RIG_JOBS 3
#define RIG_QUEUE 256
#define RIG_EVENTS 512

enum operation { READS, WRITES, FLUSHES, DISCARDS, OPERATION_COUNT };

struct rig_job {
	enum operation operation;
	uint64_t bytes;
	int depth;     /* 0: off */
	double rest_s; /* if set, it sends `depth` requests at once and then waits this long */
};

struct rig_drive {
	struct rig_job jobs[RIG_JOBS];
	double request_s, bytes_per_s, flush_s, slowness;
	double frozen_until_s;
	uint64_t phantoms;
	bool charges_starts; /* a whole jiffy of busy time each, as Linux 5.10 does */
	enum counter_state state;
	struct thermal_sample thermal;

	struct {
		int job;
		struct rig_job was;
		double sent_s;
	} queue[RIG_QUEUE];
	size_t head, waiting;
	int in_flight[RIG_JOBS];
	double resume_s[RIG_JOBS];
	double now_s, done_s, busy_s, start_jiffy, longest_read_s, times_s[OPERATION_COUNT];
	struct io_counts counts, looked;
};

/* Two Gen3 x4 drives, "a" and "b", behind a chipset with the same uplink, and "md0" on both. */
struct rig_tree {
	struct machine machine;
	struct node chipset, *node_list[1];
	struct drive drives[RIG_DRIVES], *drive_list[RIG_DRIVES];
	struct array array, *array_list[1];
	struct member members[RIG_DRIVES];
};

struct rig {
	struct rig_drive drives[RIG_DRIVES + 1]; /* the last gives the array's own counters */
	struct system_sample system;
	struct process_list processes;
	uint64_t seed;
	double now_s;
	double stopped_until_s; /* polls are missed until then */
	struct sample sample;
	struct event ended[RIG_EVENTS];
	size_t ended_count;
	double slowest_read_s, visible_freeze_ms; /* the max that the samples gave for DRIVE_A */

	double interval_s;
	double due_s; /* of the next poll */
	uint64_t samples;
	struct rig_tree trees[2], *tree;
	struct meter meters[RIG_DRIVES + 1];
	struct device_sample devices[RIG_DRIVES + 1];
	struct detector *detector;
	bool is_open[RIG_EVENTS], has_ended[RIG_EVENTS]; /* by id */
};

extern struct rig rig;
#define DRIVE_A (&rig.drives[0])
#define DRIVE_B (&rig.drives[1])
#define ARRAY (&rig.drives[RIG_DRIVES])
#define SMALL_READS(count) ((struct rig_job){ READS, 4 * KIB, count, 0 })
#define LARGE(operation, count) ((struct rig_job){ operation, MIB, count, 0 })

void rig_start(double interval_s);
void rig_stop(void);
double rig_random(void); /* from 0 to 1 */

/* Gives a copy of the tree to change; `rig_follow` hands it to the detector. */
struct rig_tree *rig_edit(void);
void rig_follow(void);

/* Fails unless each event that goes on stays listed until it ends, exactly once. */
void rig_run(double seconds);
void rig_freeze(struct rig_drive *drive, double seconds); /* and runs for as long */
void rig_slow(struct rig_drive *drive, double slowness, double seconds);
void rig_trim(struct rig_drive *drive, uint64_t bytes);

size_t rig_count(enum event_kind kind);
const struct event *rig_only(enum event_kind kind); /* fails unless exactly one has ended */
void rig_assert_calm(void);

#define ASSERT_HOLDS(text, part) cr_assert(strstr(text, part), "%s", text)
