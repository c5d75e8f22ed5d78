#include "ssdtop/base/text.h"
#include "ssdtop/history/usage.h"

#include <criterion/criterion.h>
#include <math.h>

#define MB 1e6
#define INTERVAL_S 0.25

/* A copy from "from" to "to", the same for ten seconds. Rates are in MB/s. */
struct scene {
	double read, read_depth, written, write_depth, dirtied;
	double unwritten_mb, writeback_mb, limit_mb, waiting_percent;
	double ceiling, other_written;
	double unseen_written;             /* to a network filesystem */
	bool source_finishes;              /* a second before the end */
	bool is_mirror;                    /* "to" and "other" make "md0" */
	double request_kib, flushes_per_s; /* 0: large requests, and no flushes */
	double chipset_ceiling;
	struct transfer polled; /* of "cp", if it has a wait */
	bool program_finishes;  /* three seconds before the end */
	const char *const *focus;
	struct event event;
};

static struct device_sample device(const char *name, double read, double read_depth, double written,
				   double write_depth)
{
	struct device_sample device = device_sample_unknown(name, COUNTERS_OK);

	device.counts.read.bytes = (uint64_t)(read * MB * INTERVAL_S);
	device.counts.read.time_ms = (uint64_t)(read_depth * 1000 * INTERVAL_S);
	device.counts.write.bytes = (uint64_t)(written * MB * INTERVAL_S);
	device.counts.write.time_ms = (uint64_t)(write_depth * 1000 * INTERVAL_S);
	return device;
}

static void add_requests(struct device_sample *device, const struct scene *scene)
{
	struct io_counts *counts = &device->counts;
	uint64_t request_bytes = (uint64_t)((scene->request_kib ?: 512) * 1024);

	counts->read.requests = counts->read.bytes / request_bytes;
	counts->write.requests = counts->write.bytes / request_bytes;
	counts->flush.requests =
		counts->write.bytes ? (uint64_t)(scene->flushes_per_s * INTERVAL_S) : 0;
}

static struct copy_verdict evaluate(struct scene scene)
{
	struct node chipset = { .name = "B550",
				.kind = NODE_CHIPSET,
				.ceiling_bytes_per_s = (uint64_t)(scene.chipset_ceiling * MB) };
	struct drive from = { .name = "from", .transport = TRANSPORT_NVME },
		     other = { .name = "other" },
		     to = { .name = "to",
			    .parent = &chipset,
			    .transport = TRANSPORT_NVME,
			    .link = { .gen = 4, .width = 4 },
			    .ceiling_bytes_per_s = (uint64_t)(scene.ceiling * MB) };
	struct array mirror = { .name = "md0",
				.drive_names = (const char *[]){ "to", "other" },
				.drive_count = 2 };
	struct machine machine = { .drives = (struct drive *[]){ &from, &to, &other },
				   .drive_count = 3,
				   .nodes = (struct node *[]){ &chipset },
				   .node_count = 1,
				   .arrays = (struct array *[]){ &mirror },
				   .array_count = scene.is_mirror };
	struct device_sample devices[] = {
		device("from", scene.read, scene.read_depth, 0, 0),
		device("to", 0, 0, scene.written, scene.write_depth),
		device("other", 0, 0, scene.other_written, scene.write_depth),
		device("md0", 0, 0, scene.written * 0.99, scene.write_depth),
	};
	struct sample sample = { .interval_s = INTERVAL_S,
				 .devices = devices,
				 .device_count = 3 + scene.is_mirror };
	struct process_sample cp = { .pid = 7,
				     .name = "cp",
				     .read_bytes_per_s = scene.read * MB,
				     .write_bytes_per_s = (scene.dirtied ?: scene.written) * MB };
	struct usage *usage = usage_new();
	double growth = scene.writeback_mb ? scene.dirtied - scene.written - scene.unseen_written
					   : scene.dirtied;

	usage_focus(usage, scene.focus);
	sample.ongoing = (struct event_list){ &scene.event, *scene.event.device != 0 };
	for (size_t i = 0; i < COUNT_OF(devices); i++)
		add_requests(&devices[i], &scene);
	for (int tick = -40; tick <= 0; tick++) {
		double unwritten_mb = scene.unwritten_mb + growth * tick * INTERVAL_S;
		bool has_finished = scene.program_finishes && tick > -12;
		bool is_seen = scene.polled.wait && !has_finished;

		sample.time_s += INTERVAL_S;
		sample.processes = (struct process_list){ &cp, .count = is_seen };
		sample.transfers = (struct transfer_list){ &scene.polled, is_seen && tick % 2 };
		if ((scene.source_finishes && tick > -4) || has_finished)
			devices[0] = device("from", 0, 0, 0, 0);
		sample.system = (struct system_sample){
			.dirty_bytes = (unwritten_mb - scene.writeback_mb) * MB,
			.writeback_bytes = scene.writeback_mb * MB,
			.dirtied_bytes_per_s = has_finished ? 0 : scene.dirtied * MB,
			.dirty_limit_bytes = (scene.limit_mb ?: 1e6) * MB,
			.some_waiting_percent = scene.waiting_percent,
		};
		usage_add(usage, &machine, &sample);
	}

	struct copy_verdict verdict = usage_current(usage)->copy;

	usage_free(usage);
	return verdict;
}

static void expect_limit(struct scene scene, enum copy_limit limit, const char *name)
{
	struct copy_verdict verdict = evaluate(scene);

	cr_expect(verdict.is_copying);
	cr_expect_eq(verdict.cause.limit, limit, "limit %d, not %d", verdict.cause.limit, limit);
	cr_expect_str_eq(verdict.cause.device, name);
}

static const struct scene slow_source = {
	.read = 40, .read_depth = 1.5, .dirtied = 40, .unwritten_mb = 400, .waiting_percent = 80
};

static const struct scene slow_target = { .read = 50,
					  .read_depth = 0.05,
					  .dirtied = 50,
					  .written = 50,
					  .write_depth = 30,
					  .unwritten_mb = 1000,
					  .writeback_mb = 60,
					  .limit_mb = 1000 };

Test(copy, reading_alone_or_a_trickle_is_no_copy)
{
	cr_expect_not(evaluate((struct scene){ .read = 900, .read_depth = 8 }).is_copying);
	cr_expect_not(evaluate((struct scene){ .dirtied = 1, .unwritten_mb = 20 }).is_copying);
}

Test(copy, a_slow_source_with_nothing_written_yet_has_no_time_left)
{
	expect_limit(slow_source, LIMIT_SOURCE, "from");
	cr_expect(isnan(evaluate(slow_source).left_s));
	cr_expect_float_eq(evaluate(slow_source).unwritten_bytes, 400 * MB, 40 * MB);
}

Test(copy, a_busy_nvme_drive_that_keeps_nobody_waiting_is_no_limit)
{
	struct scene scene = slow_source;

	scene.read = scene.dirtied = 900;
	scene.waiting_percent = 3;
	expect_limit(scene, LIMIT_UNKNOWN, "");
	scene.waiting_percent = NAN;
	expect_limit(scene, LIMIT_UNKNOWN, "");
	scene.read = scene.dirtied = 40; /* each request takes 20 ms */
	expect_limit(scene, LIMIT_SOURCE, "from");
}

Test(copy, a_source_that_has_finished_is_no_limit)
{
	struct scene scene = slow_source;

	scene.source_finishes = true;
	scene.read_depth = 8;
	scene.read = 60;
	cr_expect_str_eq(evaluate(scene).source, "");
}

Test(copy, a_reader_at_another_pace_is_not_the_source)
{
	struct scene scene = slow_source;

	scene.read = 300;
	expect_limit(scene, LIMIT_UNKNOWN, "");
}

Test(copy, a_slow_target_and_then_what_is_left_in_ram)
{
	struct scene scene = slow_target;

	expect_limit(scene, LIMIT_TARGET, "to");
	scene.read = scene.dirtied = scene.limit_mb = 0;
	expect_limit(scene, LIMIT_WRITEBACK, "");
	cr_expect_str_eq(evaluate(scene).target, "to");
	cr_expect_float_eq(evaluate(scene).left_s, 20, 0.5);
	scene.event = (struct event){ .kind = EVENT_WRITE_CLIFF, .device = "to" };
	expect_limit(scene, LIMIT_CACHE, "to");
}

Test(copy, a_paced_copy_is_not_put_down_to_a_drive_with_time_to_spare)
{
	struct scene scene = slow_source;

	scene.polled = (struct transfer){
		7, "from", "to", .cpu_percent = 5, .file_bytes = 4000 * MB, .wait = WAIT_IO
	};
	expect_limit(scene, LIMIT_SOURCE, "from");
	scene.read_depth = 0.7;
	expect_limit(scene, LIMIT_UNKNOWN, "");
	scene.polled.cpu_percent = 50;
	expect_limit(scene, LIMIT_SOURCE, "from");
}

Test(copy, a_copy_that_stops_in_mid_file_has_no_limit)
{
	struct scene scene = slow_source;

	scene.program_finishes = true;
	scene.polled = (struct transfer){
		7, "from", "to", .left_s = 0.3, .file_bytes = 4000 * MB, .wait = WAIT_IO
	};
	expect_limit(scene, LIMIT_WRITEBACK, "");
	scene.polled.left_s = 60;
	expect_limit(scene, LIMIT_UNKNOWN, "");
}

Test(copy, a_source_found_by_its_pace_is_only_probable)
{
	struct copy_verdict copy = evaluate(slow_source);
	char text[COPY_TEXT_SIZE];

	copy_describe_whole(text, &copy);
	cr_expect(text_starts_with(text, "Writing 40 MB/s, probably from from."), "%s", text);
}

Test(copy, ram_that_drains_to_no_drive_has_no_time_left)
{
	struct scene scene = slow_target;

	cr_expect(evaluate(scene).left_s > 0);
	scene.unseen_written = 20 * scene.written;
	cr_expect(evaluate(scene).is_copying);
	cr_expect(isnan(evaluate(scene).left_s));
}

Test(copy, two_busy_ends_in_step_tell_nothing)
{
	struct scene scene = slow_target;

	scene.limit_mb = 0;
	scene.read_depth = 2;
	scene.waiting_percent = 90;
	expect_limit(scene, LIMIT_UNKNOWN, "");
}

Test(copy, two_targets_tell_nothing_unless_they_are_one_array)
{
	struct scene scene = slow_target;

	scene.other_written = scene.written;
	expect_limit(scene, LIMIT_UNKNOWN, "");
	scene.is_mirror = true;
	expect_limit(scene, LIMIT_TARGET, "md0");
}

Test(copy, a_drive_at_another_pace_is_not_the_target)
{
	struct scene scene = slow_target;

	scene.other_written = 400;
	expect_limit(scene, LIMIT_TARGET, "to");
}

Test(copy, a_direct_copy_waits_for_one_end)
{
	struct scene scene = { .read = 80, .written = 80, .waiting_percent = 90 };

	scene.read_depth = 0.9, scene.write_depth = 0.1;
	expect_limit(scene, LIMIT_SOURCE, "from");
	scene.read_depth = 0.1, scene.write_depth = 0.9;
	expect_limit(scene, LIMIT_TARGET, "to");
	scene.read_depth = scene.write_depth = 0.5;
	expect_limit(scene, LIMIT_UNKNOWN, "");
}

Test(copy, background_writes_to_ram_do_not_hide_a_direct_copy)
{
	expect_limit((struct scene){ .read = 40,
				     .read_depth = 0.1,
				     .written = 40,
				     .write_depth = 0.9,
				     .dirtied = 15,
				     .waiting_percent = 90 },
		     LIMIT_TARGET, "to");
}

Test(copy, events_and_ceilings_explain_the_slow_end)
{
	struct scene scene = slow_target;

	scene.event = (struct event){ .kind = EVENT_WRITE_CLIFF, .device = "to" };
	expect_limit(scene, LIMIT_CACHE, "to");
	scene.event.kind = EVENT_THROTTLE;
	expect_limit(scene, LIMIT_HEAT, "to");
	scene.event = (struct event){ .kind = EVENT_LINK_FULL, .device = "B550" };
	expect_limit(scene, LIMIT_UPLINK, "B550");
	scene.event = (struct event){ .kind = EVENT_THROTTLE, .device = "from" };
	expect_limit(scene, LIMIT_TARGET, "to");
	scene.ceiling = 60;
	expect_limit(scene, LIMIT_LINK, "to");
	scene.chipset_ceiling = 60;
	expect_limit(scene, LIMIT_UPLINK, "B550");
	scene.ceiling = 0;
	scene.event =
		(struct event){ .kind = EVENT_WRITE_CLIFF, .device = "to", .cause = CAUSE_HEAT };
	expect_limit(scene, LIMIT_HEAT, "to");
	scene.event.cause = CAUSE_TRIM;
	expect_limit(scene, LIMIT_TARGET, "to");
}

Test(copy, pressure_far_above_the_busy_time_is_no_evidence)
{
	struct scene scene = {
		.read = 100, .read_depth = 0.05, .dirtied = 100, .waiting_percent = 95
	};

	cr_assert(isnan(evaluate(scene).waiting_percent));
	scene.read_depth = 0.9;
	cr_assert_float_eq(evaluate(scene).waiting_percent, 95, 1);
}

static struct scene seen(struct scene scene, enum transfer_wait wait, double cpu_percent,
			 double file_bytes)
{
	scene.polled = (struct transfer){ 7,
					  "from",
					  "to",
					  .done_percent = NAN,
					  .cpu_percent = cpu_percent,
					  .file_bytes = file_bytes,
					  .is_new_file = file_bytes < 50 * MB,
					  .wait = wait };
	return scene;
}

Test(copy, descriptors_name_the_ends_before_the_target_is_written)
{
	struct scene scene = seen(slow_source, WAIT_IO, 5, 1e9);

	scene.waiting_percent = NAN;
	expect_limit(scene, LIMIT_SOURCE, "from");
	cr_expect_str_eq(evaluate(scene).target, "to");
	cr_expect_str_eq(evaluate(scene).program, "cp");
	cr_expect_float_eq(evaluate(scene).bytes_per_s, 40 * MB, 1);
}

Test(copy, small_files_are_not_put_down_to_the_source)
{
	struct scene scene = slow_source;

	scene.request_kib = 8;
	scene.read_depth = 0.9;
	expect_limit(scene, LIMIT_UNKNOWN, "");
	expect_limit(seen(scene, WAIT_IO, 10, 8192), LIMIT_SMALL_FILES, "");
	expect_limit(seen(scene, WAIT_IO, 10, 1e9), LIMIT_PROGRAM, "");
	scene.read = scene.read_depth = 0;
	expect_limit(seen(scene, WAIT_NONE, 100, 8192), LIMIT_SMALL_FILES, "");
	expect_limit(seen(slow_source, WAIT_IO, 10, 5 * MB), LIMIT_SOURCE, "from");
}

Test(copy, a_program_that_computes_or_sleeps_is_the_limit)
{
	struct scene scene = slow_source;

	scene.read_depth = 0.2;
	expect_limit(seen(scene, WAIT_NONE, 99, 1e9), LIMIT_PROGRAM, "");
	expect_limit(seen(scene, WAIT_OTHER, 2, 1e9), LIMIT_PROGRAM, "");
	expect_limit(seen(scene, WAIT_IO, 2, 1e9), LIMIT_UNKNOWN, "");
	scene = seen(scene, WAIT_OTHER, 2, 1e9);
	scene.polled.uses_other_storage = true;
	expect_limit(scene, LIMIT_UNKNOWN, "");
}

Test(copy, a_writer_that_waits_for_a_pipe_may_be_waiting_for_the_source)
{
	struct scene scene = seen(slow_source, WAIT_OTHER, 2, 1e9);

	expect_limit(scene, LIMIT_UNKNOWN, "");
	scene.polled.source[0] = '\0';
	expect_limit(scene, LIMIT_SOURCE, "from");
}

Test(copy, a_target_that_is_catching_up_is_no_limit)
{
	struct scene scene = seen(slow_target, WAIT_OTHER, 2, 1e9);

	scene.limit_mb = 0;
	scene.read = scene.dirtied = 10;
	expect_limit(scene, LIMIT_PROGRAM, "");
}

Test(copy, syncs_count_only_if_they_are_the_streams_own)
{
	struct scene scene = { .dirtied = 1,
			       .written = 3,
			       .write_depth = 0.6,
			       .request_kib = 8,
			       .flushes_per_s = 200 };

	expect_limit(scene, LIMIT_SYNC, "");
	expect_limit(seen(scene, WAIT_SYNC, 5, 8192), LIMIT_SYNC, "");
	scene = slow_target;
	scene.flushes_per_s = 200;
	expect_limit(scene, LIMIT_TARGET, "to");
}

Test(copy, nothing_is_named_just_before_the_target_gets_its_turn)
{
	struct scene scene = seen(slow_source, WAIT_IO, 30, 1e9);

	scene.read = scene.dirtied = 400;
	scene.unwritten_mb = 4000;
	expect_limit(scene, LIMIT_SOURCE, "from");
	scene.limit_mb = 7000;
	expect_limit(scene, LIMIT_UNKNOWN, "");
}

Test(copy, it_lasts_until_ram_is_written_out)
{
	struct scene scene = seen(slow_source, WAIT_IO, 5, 1e9);

	scene.program_finishes = true;
	expect_limit(scene, LIMIT_WRITEBACK, "");
	cr_expect_str_eq(evaluate(scene).target, "to");
	scene = seen(
		(struct scene){
			.read = 80, .written = 80, .write_depth = 1, .program_finishes = true },
		WAIT_IO, 5, 1e9);
	scene.polled.mode = WRITE_DIRECT;
	cr_expect_str_eq(evaluate(scene).program, "");
}

Test(copy, a_focus_leaves_out_other_drives)
{
	struct scene scene = seen(slow_target, WAIT_THROTTLED, 5, 1e9);

	scene.focus = (const char *[]){ "from", NULL };
	expect_limit(scene, LIMIT_TARGET, "to");
	scene.focus = (const char *[]){ "other", NULL };
	cr_expect_not(evaluate(scene).is_copying);
}

Test(copy, every_brief_text_fits_a_narrow_screen)
{
	struct copy_verdict copy = { true,       "nvme10n1",
				     "nvme11n1", "fifteen-letters",
				     1e9,        .unwritten_bytes = 1.23e9 };
	char text[COPY_TEXT_SIZE];

	for (int i = 0; i < 2 * LIMIT_COUNT; i++) {
		copy.cause = (struct copy_cause){ i / 2,
						  i / 2 == LIMIT_PROGRAM ? DETAIL_SMALL_REQUESTS
									 : DETAIL_NONE,
						  "nvme11n1" };
		copy.left_s = i % 2 ? 100 : NAN;
		copy_describe(text, &copy, true);
		cr_expect(*text && text_columns(text) <= 76, "%s", text);
	}
}
