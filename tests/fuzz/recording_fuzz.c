/* A recording, plain or compressed: its samples, its summary, its graphs and its report. */
#include "private_root.h"

#include "ssdtop/document/format.h"
#include "ssdtop/export/watch_output.h"
#include "ssdtop/history/history.h"
#include "ssdtop/history/summary.h"

static void read_graph(struct history *history)
{
	struct history_point points[8];
	int64_t first = history_first_tick(history);

	history_set_detail(history, NULL, false);
	history_read(history, "nvme0n1", history_last_tick(history),
		     history_finest_step(history, first), points, COUNT_OF(points));
	for (size_t i = 0; i < COUNT_OF(points); i++) {
		for (int metric = 0; metric < METRIC_COUNT; metric++)
			REQUIRE(!(points[i].mean[metric] < 0) && !(points[i].peak[metric] < 0));
	}
}

static void summarise(struct arena *arena, struct recording *recording)
{
	struct history *history = history_new(
		&(struct history_options){ .interval_s = recording_header(recording)->interval_s,
					   .max_events = 8,
					   .max_latency_bytes = 1 << 16 });
	const struct sample *sample;
	struct text_stream stream;
	struct summary summary;
	struct error err;
	double last_s = 0;
	int outcome;

	text_stream_open(&stream);
	summary_start(&summary, recording_header(recording)->interval_s, SUMMARY_MAX_EVENTS);
	while ((outcome = recording_next(recording, &sample, &err)) > 0) {
		REQUIRE(sample->time_s > last_s && sample->interval_s > 0);
		last_s = sample->time_s;
		sample_print_text(stream.out, sample, summary.sample_count);
		sample_print_json(stream.out, sample, &(struct usage_snapshot){ 0 });
		summary_add(&summary, recording_machine(recording), sample);
		history_add(history, sample);
	}
	read_graph(history);
	history_free(history);
	if (outcome < 0)
		require_one_line(&err);

	json_object *json = json_document();

	summary_print(stream.out, &summary);
	printed(arena, &stream);
	summary_add_json(json, &summary);
	printed_json(arena, json);
	summary_release(&summary);
}

void fuzz(struct arena *arena, struct input input)
{
	struct error err;
	struct recording *recording = recording_open(private_write(arena, "/input", input), &err);

	if (!recording) {
		require_one_line(&err);
		return;
	}

	struct recording *copy = recording_copy(recording);
	struct document *page = document_new(MEDIUM_REPORT, NULL);

	REQUIRE(copy);
	summarise(arena, recording);
	if (document_add_recording(page, copy, &err) < 0)
		document_free(page);
	else
		print_document(arena, page, format_for(input));
	require_same(recording_error(recording) ?: "", recording_error(copy) ?: "");
	recording_close(copy);
	recording_close(recording);
}
