/* The live machine: its topology, and a stream of complete samples. The screen, `watch` and
 * `record` all consume this. Only monitor_open() blocks. */
#pragma once

#include "ssdtop/model/sample.h"
#include "ssdtop/monitor/discovery.h"

struct monitor_options {
	struct discovery_options discovery;
	double interval_s;
	bool trace;                  /* from the first sample on, so opening waits for it */
	bool waits_for_health;       /* so that the first sample and machine include it */
	size_t request_stream_bytes; /* for tracer_read_requests; see tracer_start */
};

struct monitor;

struct monitor *monitor_open(const struct monitor_options *options, struct error *err);
void monitor_close(struct monitor *monitor); /* accepts NULL */

/* Valid until `monitor_update_machine` returns true. */
const struct machine *monitor_machine(const struct monitor *monitor);

int monitor_tree_fd(const struct monitor *monitor);   /* readable when a rescan is ready */
bool monitor_update_machine(struct monitor *monitor); /* false if there was none */
void monitor_refresh_tree(struct monitor *monitor);

/* Requests a fresh health reading of every drive that is awake. */
void monitor_refresh_health(struct monitor *monitor);

void monitor_set_tracing(struct monitor *monitor, bool on); /* sample.tracing has the outcome */

/* For a monitor opened with `trace`: 0 if tracing works, or else a negative errno. */
int monitor_check_tracing(const struct monitor *monitor, struct error *err);
struct tracer *monitor_tracer(const struct monitor *monitor);

/* From now on, samples tell of this process and its descendants. With `has_orphans`, ssdtop is
 * their subreaper. False if no thread could be started. */
bool monitor_follow(struct monitor *monitor, int pid, bool has_orphans);

/* Before the last sample. The hints are valid until monitor_close(). */
struct frame_log_hints monitor_stop_following(struct monitor *monitor);

void monitor_force_sample(struct monitor *monitor); /* the next take returns a sample, due or not */

int monitor_sample_fd(const struct monitor *monitor); /* readable when monitor_take() is due */

/* Returns a sample, valid until the next, or NULL if this was only a poll for stalls. */
struct sample *monitor_take(struct monitor *monitor);
