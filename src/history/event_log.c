#include "ssdtop/history/event_log.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GAPS 64
#define TIME_ROUNDING_S 0.01
/* A drive that is unplugged is unreadable until the tree has caught up. */
#define MAX_UNREADABLE_S 2.0

struct gap {
	double end_s, length_s;
};

struct event_log {
	struct logged_event **items; /* in the order in which they were first seen */
	struct logged_event *pool;   /* one allocation, or each would pin a heap page */
	size_t count, max;
	struct event_totals totals;
	struct logged_event *worst[EVENT_KIND_COUNT]; /* of those that have ended */
	struct gap gaps[MAX_GAPS]; /* oldest first; [0] includes all earlier gaps */
	size_t gap_count;
	double time_s;       /* the last sample's end, or 0 */
	double unreadable_s; /* for how long without a break a device has been unreadable */
};

struct event_log *event_log_new(size_t max_events)
{
	struct event_log *log = xcalloc(1, sizeof(*log));

	log->items = xcalloc(max_events, sizeof(struct logged_event *));
	log->pool = xcalloc(max_events, sizeof(*log->pool));
	log->max = max_events;
	return log;
}

struct event_log *event_log_copy(const struct event_log *log)
{
	struct event_log *copy = xcalloc(1, sizeof(*copy));

	*copy = *log;
	copy->items = xcalloc(log->max, sizeof(struct logged_event *));
	copy->pool = xcalloc(log->max, sizeof(*log->pool));
	memcpy(copy->pool, log->pool, log->count * sizeof(*log->pool));
	for (size_t i = 0; i < log->count; i++)
		copy->items[i] = copy->pool + (log->items[i] - log->pool);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		copy->worst[kind] =
			log->worst[kind] ? copy->pool + (log->worst[kind] - log->pool) : NULL;
	return copy;
}

void event_log_free(struct event_log *log)
{
	if (!log)
		return;
	free(log->pool);
	free(log->items);
	free(log);
}

static int rank_of(const struct event *event)
{
	return (event->kind == EVENT_STALL) + event_is_stall_or_spike(event) +
	       event_is_slowdown(event->kind);
}

/* A stall is ranked by its longest pause, which is what the user noticed. */
static double size_ms_of(const struct event *event)
{
	return event->longest_pause_ms > 0 ? event->longest_pause_ms : event->duration_ms;
}

static int compare_severity(const struct event *a, const struct event *b)
{
	return rank_of(a) - rank_of(b) ?: COMPARE(size_ms_of(a), size_ms_of(b));
}

static bool is_pinned(const struct event_log *log, const struct logged_event *item)
{
	return item->is_ongoing || item == log->worst[item->event.kind];
}

static int compare_priority(const struct event_log *log, const struct logged_event *a,
			    const struct logged_event *b)
{
	return is_pinned(log, a) - is_pinned(log, b) ?: compare_severity(&a->event, &b->event);
}

/* Only the older half is searched, so that old stalls cannot crowd out all new events. */
static struct logged_event *evict_one(struct event_log *log)
{
	struct logged_event **victim = log->items, **end = log->items + log->count;

	for (struct logged_event **item = victim; item < log->items + log->count / 2; item++) {
		if (compare_priority(log, *item, *victim) < 0)
			victim = item;
	}
	if (log->worst[(*victim)->event.kind] == *victim)
		log->worst[(*victim)->event.kind] = NULL;

	struct logged_event *dropped = *victim;

	memmove(victim, victim + 1, (size_t)(end - victim - 1) * sizeof(*victim));
	log->count--;
	return dropped;
}

static struct logged_event *slot_for(struct event_log *log, const struct event *event)
{
	for (size_t i = log->count; i-- > 0;) {
		if (log->items[i]->event.id == event->id) {
			log->totals.counts[log->items[i]->event.kind]--;
			return log->items[i];
		}
	}

	struct logged_event *item =
		log->count == log->max ? evict_one(log) : &log->pool[log->count];

	*item = (struct logged_event){ 0 };
	return log->items[log->count++] = item;
}

static void add_event(struct event_log *log, const struct event *event, bool is_ongoing)
{
	struct event_totals *totals = &log->totals;
	struct logged_event *item = slot_for(log, event), **worst = &log->worst[event->kind];

	*item = (struct logged_event){ *event, is_ongoing };
	if (!is_ongoing && (!*worst || compare_severity(event, &(*worst)->event) > 0))
		*worst = item;
	totals->counts[event->kind]++;
	if (event_is_stall_or_spike(event) && event->id >= totals->latest_stall_or_spike.id)
		totals->latest_stall_or_spike = *event;
	if (event->kind == EVENT_STALL &&
	    (event->id == totals->longest_stall.id ||
	     event->longest_pause_ms > totals->longest_stall.longest_pause_ms))
		totals->longest_stall = *event;
}

/* A gap between two samples means that the recorder dropped some. */
static void add_time(struct event_log *log, const struct sample *sample)
{
	double skipped_s = log->time_s > 0 ? sample->time_s - sample->interval_s - log->time_s : 0;

	skipped_s = skipped_s > TIME_ROUNDING_S ? skipped_s : 0;
	log->time_s = sample->time_s;
	log->totals.watched_s += sample->interval_s - sample->unwatched_s;
	log->totals.unwatched_s += skipped_s + sample->unwatched_s;
	if (skipped_s + sample->unwatched_s <= 0)
		return;
	if (log->gap_count == MAX_GAPS) {
		log->gaps[1].length_s += log->gaps[0].length_s;
		memmove(log->gaps, log->gaps + 1, --log->gap_count * sizeof(*log->gaps));
	}
	log->gaps[log->gap_count++] =
		(struct gap){ sample->time_s, skipped_s + sample->unwatched_s };
}

static void find_unseen_device(struct event_log *log, const struct sample *sample)
{
	struct event_totals *totals = &log->totals;
	double unreadable_s = 0;

	for (size_t i = 0; i < sample->device_count && !*totals->device_without_counters; i++) {
		enum counter_state state = sample->devices[i].state;

		if (state == COUNTERS_UNREADABLE)
			unreadable_s = log->unreadable_s + sample->interval_s;
		if (state == COUNTERS_OFF ||
		    unreadable_s > fmin(MAX_UNREADABLE_S, totals->watched_s / 2))
			text_copy(totals->device_without_counters, DEVICE_NAME_SIZE,
				  sample->devices[i].name);
	}
	log->unreadable_s = unreadable_s;
}

void event_log_add(struct event_log *log, const struct sample *sample)
{
	add_time(log, sample);
	find_unseen_device(log, sample);
	read_totals_add(&log->totals.reads, sample->devices, sample->device_count,
			sample->interval_s - sample->unwatched_s);
	for (size_t i = 0; i < sample->ended.count; i++)
		add_event(log, &sample->ended.items[i], false);
	for (size_t i = 0; i < sample->ongoing.count; i++)
		add_event(log, &sample->ongoing.items[i], true);
}

size_t event_log_count(const struct event_log *log)
{
	return log->count;
}

const struct logged_event *event_log_at(const struct event_log *log, size_t age)
{
	return log->items[log->count - 1 - age];
}

const struct event_totals *event_log_totals(const struct event_log *log)
{
	return &log->totals;
}

static const struct logged_event *items_at(const void *element)
{
	return *(const struct logged_event *const *)element;
}

static int oldest_first(const void *a, const void *b)
{
	const struct event *first = &items_at(a)->event, *second = &items_at(b)->event;

	return COMPARE(first->started_s, second->started_s) ?: COMPARE(first->id, second->id);
}

static int worst_first(const void *a, const void *b, void *log)
{
	return compare_priority(log, items_at(b), items_at(a)) ?: oldest_first(a, b);
}

const struct logged_event **event_log_by_severity(struct arena *arena, const struct event_log *log)
{
	const struct logged_event **items =
		arena_copy(arena, log->items, log->count * sizeof(void *));

	qsort_r(items, log->count, sizeof(void *), worst_first, (void *)log);
	return items;
}

void event_log_sort_by_start(const struct logged_event **items, size_t count)
{
	qsort(items, count, sizeof(void *), oldest_first);
}

double event_log_unwatched_s(const struct event_log *log, double from_s, double until_s)
{
	double sum_s = 0;

	for (const struct gap *gap = log->gaps; gap < log->gaps + log->gap_count; gap++)
		sum_s += gap->end_s > from_s && gap->end_s <= until_s ? gap->length_s : 0;
	return sum_s;
}
