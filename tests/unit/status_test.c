#include "ssdtop/base/json.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/export/status.h"
#include "ssdtop/store/output_file.h"

#include <criterion/criterion.h>
#include <locale.h>
#include <math.h>
#include <unistd.h>

static struct drive sda = { .name = "sda", .model = "<b>A&B</b>\n" }, sdb = { .name = "sdb" };
static struct array md0 = { .name = "md0", .drive_names = &sdb.name, .drive_count = 1 };
static struct machine machine = { .drives = (struct drive *[]){ &sda, &sdb },
				  .drive_count = 2,
				  .arrays = (struct array *[]){ &md0 },
				  .array_count = 1 };
static struct device_sample devices[3];
static struct sample sample;
static struct status *status;
static struct event event;
static json_object *bar;

static void set_reads(int device, double bytes_per_s, double iops, double latency_us)
{
	double *values = devices[device].values;

	values[METRIC_READ_BYTES_PER_S] = sample.total_read_bytes_per_s = bytes_per_s;
	values[METRIC_READ_IOPS] = iops;
	values[METRIC_READ_LATENCY_US] = latency_us;
	values[METRIC_WRITE_BYTES_PER_S] = sample.total_write_bytes_per_s = 0;
}

static void set_up(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	status = status_new();
	sample = sample_unknown(devices);
	sample.device_count = COUNT_OF(devices);
	sample.time_s = 100;
	for (int i = 0; i < 3; i++) {
		devices[i] = device_sample_unknown((const char *[]){ "sda", "sdb", "md0" }[i],
						   COUNTERS_OK);
		set_reads(i, 0, 0, NAN);
	}
}

static void tear_down(void)
{
	status_free(status);
	json_object_put(bar);
}

TestSuite(status, .init = set_up, .fini = tear_down);

static void pass(double seconds)
{
	sample.time_s += sample.interval_s = seconds;
	status_add(status, &machine, &sample);
	sample.ended.count = sample.game.span_count = 0;
}

/* It ends with the next sample of one second. */
static void add_event(enum event_kind kind, const char *device, double length_ms)
{
	event = (struct event){ .id = event.id + 1,
				.kind = kind,
				.started_s = sample.time_s + 1 - length_ms / 1000,
				.duration_ms = length_ms,
				.longest_pause_ms = length_ms,
				.text = "held up by <i>a&b" };
	text_copy(event.device, sizeof(event.device), device);
	sample.ended = (struct event_list){ &event, 1 };
}

/* Also checks that a later run would take the line for its own. */
static const char *line_after(double seconds)
{
	static struct status_line line;
	char path[] = "/tmp/ssdtop-status-XXXXXX";
	int fd = mkstemp(path);

	pass(seconds);
	line = status_format_line(status, &sample);
	dprintf(fd, "%s\n", line.text);
	close(fd);
	cr_expect_eq(output_file_check(&(struct output_file){ path, OUTPUT_STATUS, false }, NULL),
		     0, "%s", line.text);
	unlink(path);
	return line.text;
}

static const char *bar_has(const char *key)
{
	return json_object_get_string(json_object_object_get(bar, key));
}

static const char *class_after(double seconds)
{
	char text[1024] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	pass(seconds);
	status_print_waybar(out, status, &machine, &sample);
	fclose(out);
	json_object_put(bar);
	bar = json_tokener_parse(text);
	cr_assert_eq(text_columns(bar_has("text")), units_binary_rates() ? 26 : 24, "%s", text);
	return bar_has("class");
}

Test(status, the_line_has_the_means_of_the_drive_that_is_read_most)
{
	cr_assert_str_eq(line_after(1), "no reads | no stall");
	set_reads(0, 1e6, 10, 100);
	set_reads(1, 100e6, 300, 100);
	pass(0.5);
	set_reads(1, 140e6, 100, 500);
	cr_assert_str_eq(line_after(0.5), "sdb 120 MB/s 200 us | no stall");
}

Test(status, a_games_first_drive_gives_way_only_while_it_is_not_read)
{
	sample.game.drives = (struct name_list){ (const char *[]){ "sdb", "sda" }, 2 };
	set_reads(0, 500e6, 1000, 100);
	cr_assert_str_eq(line_after(1), "sda 500 MB/s 100 us | no stall");
	set_reads(1, 1e6, 10, 300);
	cr_assert_str_eq(line_after(1), "sdb 1 MB/s 300 us | no stall");
}

Test(status, writes_never_change_the_line)
{
	devices[1].values[METRIC_WRITE_BYTES_PER_S] = sample.total_write_bytes_per_s = 4096;
	cr_assert_str_eq(line_after(1), "no reads | no stall");
}

Test(status, a_game_has_only_its_own_drives_and_their_members)
{
	sample.game.drives = (struct name_list){ (const char *[]){ "md0" }, 1 };
	set_reads(0, 500e6, 1000, 100);
	add_event(EVENT_STALL, "sda", 300);
	cr_assert_str_eq(line_after(1), "md0 no reads | no stall");
	add_event(EVENT_STALL, "sdb", 180);
	cr_assert_str_eq(line_after(1), "md0 no reads | sdb stall 180 ms now");
	sample.game.drives.names[0] = "loop7";
	cr_assert_str_eq(line_after(3), "loop7 no figures | sdb stall 180 ms 3 s ago");
}

Test(status, an_idle_line_changes_ever_less_often_and_then_never)
{
	struct status_line last = { "" };
	int changes = 0;

	add_event(EVENT_STALL, "sda", 180);
	for (int second = 0; second < 700; second++) {
		const char *line = line_after(1);

		changes += !text_equal(line, last.text);
		text_copy(last.text, sizeof(last.text), line);
	}
	cr_assert_eq(changes, 25);
	cr_assert_str_eq(line_after(1e6), "no reads | sda stall 180 ms 10+ min ago");
}

Test(status, only_a_long_wait_of_the_main_thread_for_a_drive_counts)
{
	struct thread_span spans[] = {
		{ SPAN_READ, .started_s = 90, .duration_ms = 200, .waited_ms = 200 },
		{ SPAN_READ, .is_main = true, .is_loading = true, .started_s = 90,
		  .duration_ms = 200, .waited_ms = 200 },
		{ SPAN_CPU, .is_main = true, .started_s = 90.2, .duration_ms = 200 },
		{ SPAN_READ, .is_main = true, .started_s = 90.5, .duration_ms = 30,
		  .waited_ms = 30 },
		{ SPAN_FAULT, .device = "sdb", .is_main = true, .started_s = 90.96,
		  .duration_ms = 40, .waited_ms = 40 },
		{ SPAN_FAULT, .is_main = true, .started_s = 91, .duration_ms = 40,
		  .waited_ms = 35 },
	};

	sample.game = (struct game_sample){ .spans = spans, .span_count = 5, .clock_offset_s = 10 };
	cr_assert_str_eq(line_after(1), "no reads | no stall");
	sample.game.spans = &spans[5];
	sample.game.span_count = 1;
	pass(0.25);
	cr_assert(status_has_new_delay(status));
	cr_assert_str_eq(line_after(25), "no reads | sdb wait 75 ms 20 s ago");
	cr_assert_not(status_has_new_delay(status));
}

Test(status, a_stall_outranks_the_wait_that_it_caused_but_not_a_later_one)
{
	struct thread_span span = { SPAN_READ, .is_main = true, .started_s = 100.85,
				    .duration_ms = 160, .waited_ms = 160 };

	add_event(EVENT_STALL, "sda", 180);
	sample.game = (struct game_sample){ .spans = &span, .span_count = 1 };
	cr_assert_str_eq(line_after(1), "no reads | sda stall 180 ms now");
	span.started_s = 101.5;
	sample.game.span_count = 1;
	cr_assert_str_eq(line_after(1), "no reads | wait 160 ms now");
}

Test(status, long_and_odd_names_give_way_and_become_ascii)
{
	text_copy(devices[0].name, sizeof(devices[0].name), "zfs:grö\n\xffße-spiele-und-mehr");
	set_reads(0, 123e6, 10, 850);
	add_event(EVENT_STALL, "btrfs:0123456789abcdef", 1230);
	pass(1);
	cr_assert_str_eq(line_after(120),
			 "zfs:gr????e- 123 MB/s | btrfs:012345 stall 1.23 s 2 min ago");
}

Test(status, the_bar_keeps_its_width_at_any_rate)
{
	for (int binary = 0; binary < 2; binary++) {
		units_set_binary_rates(binary);
		for (int step = 0; step < 1300; step++) {
			double rate = pow(1.02, step);

			set_reads(0, rate, 10, 100);
			cr_assert_str_eq(class_after(1), rate < 1e5 ? "idle" : "busy");
		}
		set_reads(0, NAN, NAN, NAN);
		cr_assert_str_eq(class_after(1), "unknown");
	}
}

Test(status, the_bar_holds_an_event_for_five_seconds_from_its_first_line)
{
	add_event(EVENT_TRIM, "sda", 180);
	cr_assert_str_eq(class_after(1), "idle");
	add_event(EVENT_STALL, "sda", 180);
	pass(1);
	cr_assert_str_eq(class_after(60), "stalled");
	cr_assert_str_eq(bar_has("text"), "sda stalled 180 ms      ");
	add_event(EVENT_SPIKE, "sdb", 500);
	cr_assert_str_eq(class_after(4), "stalled");
	cr_assert_str_eq(class_after(1), "slow");
	cr_assert_str_eq(class_after(4), "idle");
}

Test(status, the_tooltip_has_each_device_and_no_markup)
{
	set_reads(0, 2e6, 10, 1500);
	set_reads(2, NAN, NAN, NAN);
	devices[1].thermal.celsius = 41;
	add_event(EVENT_STALL, "sda", 180);
	class_after(1);
	cr_assert_str_eq(bar_has("tooltip"),
			 "sda (&lt;b&gt;A&amp;B&lt;/b&gt;?): read 2 MB/s at 1.5 ms, write 0 B/s\n"
			 "sdb: idle, 41 °C\n"
			 "md0: no figures\n"
			 "held up by &lt;i&gt;a&amp;b (now)");
}
