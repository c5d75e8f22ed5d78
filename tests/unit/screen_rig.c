#include "screen_rig.h"
#include "../../ui/keys/dispatch.h"
#include "../../ui/views/internal.h"
#include "workstation.h"

#include "ssdtop/advice/advice.h"
#include "ssdtop/base/text.h"
#include "ssdtop/codec/tree_json.h"
#include "ssdtop/model/facts.h"
#include "ssdtop/store/files.h"
#include "ssdtop/topology/topology.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <glob.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>

#define TICKS 300
#define PROCESS_COUNT 90
#define TRACED_DRIVES 2

/* Wide, an escape sequence, combining, invalid, a C1 control, a reversal, a line break. */
#define AWKWARD                                                                                    \
	"固态\033[2Je\xcc\x81\xff\xc2\x9b\xe2\x80\xae\n\xe2\x80\xac"                             \
	"💾"

static struct pci_function *add_function(struct facts *facts, const struct pci_function *parent,
					 uint32_t class_code, int gen)
{
	struct pci_function *function = arena_alloc(facts->arena, sizeof(*function));

	*function = (struct pci_function){
		.address = arena_printf(facts->arena, "0000:%02zx:00.0", facts->function_count),
		.parent = parent,
		.device = (uint32_t)facts->function_count,
		.class_code = class_code,
		.vendor_name = AWKWARD,
		.name = AWKWARD " controller",
		.express = true,
		.link = { gen, 4, 4, 4, .asleep = false },
	};
	*ARENA_PUSH(facts->arena, facts->functions, facts->function_count) = function;
	return function;
}

static struct machine *machine_with(int drive_count)
{
	struct facts *facts = facts_new();

	facts->board_vendor = facts->board_name = facts->cpu_name = AWKWARD " 主板主板";
	for (int i = 0; i < drive_count; i++) {
		int gen = i % 3 ? 4 : 2;
		const struct pci_function *port = add_function(facts, NULL, PCI_KIND_BRIDGE, gen);
		const char *name = arena_printf(facts->arena, i % 2 ? "盘\033%d" : "nvme%dn1", i);

		ARENA_PUSH(facts->arena, facts->disks, facts->disk_count)->drive = (struct drive){
			.name = name,
			.model = i % 2 ? "Plain" : AWKWARD " 固态硬盘固态硬盘固态硬盘固态硬盘",
			.firmware = AWKWARD,
			.size_bytes = (uint64_t)(i + 1) << 39,
			.transport = TRANSPORT_NVME,
			.controller = add_function(facts, port, PCI_KIND_NVME, gen)->address,
		};
	}

	struct machine *machine = machine_from_facts(facts);

	for (size_t i = 0; i < machine->drive_count; i += 2) {
		struct drive *drive = machine->drives[i];

		drive->slot.name = "槽" AWKWARD;
		drive->slot.source = SLOT_USER;
		*ARENA_PUSH(machine->arena, drive->mounts, drive->mount_count) =
			(struct mount){ .path = "/" AWKWARD };
	}
	advice_add_findings(machine);
	facts_free(facts);
	return machine;
}

static void scale(json_object *object, const char *key, double factor)
{
	json_object *value = json_object_object_get(object, key);

	if (value)
		json_object_object_add(
			object, key,
			json_object_new_double(json_object_get_double(value) * factor));
}

static void slow_down_stats(json_object *stats, double factor)
{
	static const char *const latencies[] = { "mean", "p50", "p99", "p999", "max" };

	scale(stats, "bytes_per_s", 1 / factor);
	scale(stats, "iops", 1 / factor);
	for (size_t i = 0; i < COUNT_OF(latencies); i++)
		scale(json_object_object_get(stats, "latency_us"), latencies[i], factor);
}

/* Leaves every third step alone, so that a comparison has both changes and ties. */
static void make_older(json_object *document)
{
	json_object *steps = json_object_object_get(document, "results");
	json_object *conditions = json_object_object_get(document, "conditions");

	for (size_t i = 0; i < json_object_array_length(steps); i++) {
		json_object *step = json_object_array_get_idx(steps, i);
		double factor = 1 + (double)(i % 3) / 2;

		slow_down_stats(step, factor);
		slow_down_stats(json_object_object_get(step, "read"), factor);
		slow_down_stats(json_object_object_get(step, "write"), factor);
	}
	scale(json_object_object_get(document, "trim"), "longest_stall_ms", 2);
	json_object_object_add(conditions, "date", json_object_new_string("2026-11-02T18:30:00Z"));
	json_object_object_add(conditions, "kernel", json_object_new_string("6.12.0"));
	json_object_object_add(conditions, "kernel_summary", json_object_new_string("6.12.0"));
}

static void store_result(const char *profile, const struct drive *drive, bool is_older)
{
	char path[64] = "";
	struct error err;

	text_append(path, sizeof(path), "tests/samples/result-1-%s.json", profile);

	json_object *document = json_file_read(path, MIB, &err);

	cr_assert(document, "%s: %s", path, err.text);

	json_object *conditions = json_object_object_get(document, "conditions");

	json_object_object_add(conditions, "drive_id", json_object_new_string(drive->id));
	json_object_object_add(conditions, "slot", json_object_new_string(drive->slot.name));
	if (is_older)
		make_older(document);
	cr_assert(archive_add(document, &err), "%s", err.text);
	json_object_put(document);
}

static void start(struct screen_rig *rig)
{
	cr_assert(setlocale(LC_ALL, "C") && setlocale(LC_CTYPE, "C.UTF-8"));
	setenv("TZ", "UTC0", true);
	tzset();
	*rig = (struct screen_rig){ .arena = arena_new(),
				    .state_dir = "/tmp/ssdtop-screen-XXXXXX" };
	cr_assert(mkdtemp(rig->state_dir));
	setenv("XDG_STATE_HOME", rig->state_dir, true);
	unsetenv("SUDO_UID");
}

static void store_results(const struct machine *machine)
{
	for (int i = 0; machine->drive_count && i < 4; i++)
		store_result(i < 2 ? "quick" : "trim", machine->drives[0], i % 2 == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

void screen_rig_stop(struct screen_rig *rig)
{
	app_release(&rig->app);
	recording_close(rig->recording);
	canvas_release(&rig->canvas);
	machine_free(rig->machine);
	arena_free(rig->arena);
	nftw(rig->state_dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const struct traced_requests *traced_at(struct arena *arena, int tick)
{
	struct traced_requests *traced = arena_alloc(arena, sizeof(*traced));

	for (int i = 0; i < 64; i++) {
		struct latencies *latencies = &traced->kinds[i % REQUEST_KIND_COUNT];

		latencies->max_ns = (uint64_t)(20000 * pow(1.05 + tick % 50 * 0.003, i));
		latencies->buckets[latency_bucket(latencies->max_ns)] += 64 - i;
		latencies->requests += 64 - i;
	}
	return traced;
}

/* Figures of every size, so that each is written at its longest somewhere. */
static struct device_sample device_at(struct arena *arena, const char *name, int index, int tick)
{
	struct device_sample device =
		device_sample_unknown(name, index % 8 == 5 ? COUNTERS_OFF : COUNTERS_OK);
	struct smart *smart = arena_alloc(arena, sizeof(*smart));

	if (device.state != COUNTERS_OK)
		return device;
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		device.values[metric] = 0.9994 * pow(10, (tick / 7 + index + metric + 5) % 11);
	device.values[METRIC_BUSY_PERCENT] = fmin(device.values[METRIC_BUSY_PERCENT], 100);
	for (int figure = 0; figure < SMART_VALUE_COUNT; figure++)
		smart->values[figure] = pow(10, (index + figure) % 16);
	smart->alarms[index % ALARM_COUNT] = true;
	device.smart = (struct smart_sample){ smart, 1, HEALTH_OK };
	device.thermal =
		(struct thermal_sample){ (tick + 20 * index) % 130 - 10, 80, 85, .age_s = 0 };
	device.traced = index < TRACED_DRIVES ? traced_at(arena, tick) : NULL;
	return device;
}

static struct process_list processes_of(struct arena *arena, const struct sample *sample)
{
	struct process_sample *items = arena_alloc(arena, PROCESS_COUNT * sizeof(*items));

	for (size_t i = 0; i < PROCESS_COUNT; i++) {
		items[i] = (struct process_sample){ .pid = 4194303 - 46000 * (int)i,
						    .read_bytes_per_s = 9e9 / pow(1.2, (double)i),
						    .write_bytes_per_s = 1e6 };
		text_copy(items[i].name, sizeof(items[i].name), AWKWARD "固态固态");
		text_copy(items[i].user, sizeof(items[i].user), AWKWARD);
		text_copy(items[i].device, sizeof(items[i].device),
			  sample->devices[i % sample->device_count].name);
	}
	return (struct process_list){ items, PROCESS_COUNT, true };
}

static struct transfer_list transfers_of(struct arena *arena, const struct sample *sample)
{
	struct transfer *items = arena_alloc(arena, MAX_TRANSFERS * sizeof(*items));

	for (size_t i = 0; i < MAX_TRANSFERS; i++) {
		items[i] = (struct transfer){ .pid = sample->processes.items[i].pid,
					      .file = AWKWARD "固态硬盘固态硬盘." AWKWARD ".固态",
					      .done_percent = i == 3 ? NAN : 20.0 * (double)i,
					      .left_s = pow(20, (double)i) };
		if (i != 1)
			text_copy(items[i].source, DEVICE_NAME_SIZE, sample->devices[0].name);
		if (i != 2)
			text_copy(items[i].target, DEVICE_NAME_SIZE,
				  sample->devices[i % sample->device_count].name);
	}
	return (struct transfer_list){ items, MAX_TRANSFERS };
}

static struct event_list event_in(struct arena *arena, const struct sample *sample, int id)
{
	struct event *event = arena_alloc(arena, sizeof(*event));

	*event = (struct event){ .id = (uint64_t)id,
				 .kind = id % EVENT_KIND_COUNT,
				 .started_s = sample->time_s - 1,
				 .started_unix_s = sample->unix_time_s - 1,
				 .duration_ms = 900,
				 .longest_pause_ms = 900,
				 .cause = id % CAUSE_COUNT,
				 .text = AWKWARD " stalled 900 ms, 固态硬盘固态硬盘 during a flush",
				 .evidence = AWKWARD " wrote 3 GB",
				 .slowdown = 12,
				 .discarded_bytes = 3e10,
				 .processes = { sample->processes.items[0] },
				 .process_count = 1 };
	text_copy(event->device, sizeof(event->device),
		  sample->devices[id % 2 * (size_t)id % sample->device_count].name);
	return (struct event_list){ event, 1 };
}

static struct sample *awkward_sample_at(struct screen_rig *rig, int tick)
{
	size_t count = rig->machine->drive_count;
	struct sample *sample = arena_alloc(rig->arena, sizeof(*sample));

	*sample = sample_unknown(arena_alloc(rig->arena, count * sizeof(*sample->devices)));
	sample->interval_s = RIG_INTERVAL_S;
	sample->time_s = tick * RIG_INTERVAL_S;
	sample->unix_time_s = RIG_START_UNIX_S + sample->time_s;
	sample->device_count = count;
	sample->system = (struct system_sample){ 5e9, 2e8, 99.9, 50, 8e8, 6e9 };
	sample->tracing.state = TRACING_ON;
	for (size_t i = 0; i < count; i++) {
		sample->devices[i] =
			device_at(rig->arena, rig->machine->drives[i]->name, (int)i, tick);
		sample_add_to_total(sample, &sample->devices[i]);
	}
	if (count) {
		sample->processes = processes_of(rig->arena, sample);
		sample->transfers = transfers_of(rig->arena, sample);
	}
	if (count && tick % 3 == 0 && tick > 4)
		*(tick < TICKS ? &sample->ended : &sample->ongoing) =
			event_in(rig->arena, sample, tick / 3);
	return sample;
}

void screen_rig_start(struct screen_rig *rig, int drive_count)
{
	start(rig);
	rig->machine = machine_with(drive_count);
	rig->sample_at = awkward_sample_at;
	rig->live_ticks = TICKS;
	rig->recorded_ticks = TICKS / 5;
	store_results(rig->machine);
}

void screen_rig_start_workstation(struct screen_rig *rig)
{
	struct error err;

	start(rig);
	rig->machine = tree_read_json(WORKSTATION_TREE, NULL, &err);
	cr_assert(rig->machine, "%s", err.text);
	rig->sample_at = workstation_sample_at;
	rig->live_ticks = rig->recorded_ticks = WORKSTATION_TICKS;
	store_results(rig->machine);
}

void screen_rig_watch(struct screen_rig *rig)
{
	/* Drawing asks only whether there is a monitor. */
	app_start(&rig->app, (struct monitor *)rig, rig->machine, RIG_INTERVAL_S);
	rig->app.may_trace = true; /* whoever runs the tests */
	rig->app.is_following = rig->follows;
	for (int tick = 1; tick <= rig->live_ticks; tick++) {
		const struct sample *sample = rig->sample_at(rig, tick);

		if (!sample)
			continue;
		rig->app.wants_tracing = sample->tracing.state == TRACING_ON;
		app_add_sample(&rig->app, sample);
	}
}

static const char *recording_path(struct screen_rig *rig)
{
	return arena_printf(rig->arena, "%s/recording", rig->state_dir);
}

struct recorder *screen_rig_start_recorder(struct screen_rig *rig)
{
	const struct recorder_options options = {
		.file = { recording_path(rig), .overwrites = true },
		.interval_s = RIG_INTERVAL_S,
		.with_names = true, /* what is hidden would depend on the host's name */
		.is_batch = true,
	};

	return recorder_start(&options, rig->machine, RIG_START_UNIX_S);
}

const char *screen_rig_finish_recorder(struct screen_rig *rig, struct recorder *recorder)
{
	const char *path = recording_path(rig);
	struct error err;

	recorder_finish(recorder);
	cr_assert_eq(async_writer_wait(recorder_async_writer(recorder), -1, &err), 0, "%s",
		     err.text);
	recorder_free(recorder);
	rig->recording = recording_open(path, &err);
	cr_assert(rig->recording, "%s", err.text);
	return path;
}

void screen_rig_replay(struct screen_rig *rig)
{
	struct recorder *recorder = screen_rig_start_recorder(rig);
	struct error err;

	for (int tick = 1; tick <= rig->recorded_ticks; tick++) {
		const struct sample *sample = rig->sample_at(rig, tick);

		if (sample)
			cr_assert_eq(recorder_add(recorder, sample, &err), 0, "%s", err.text);
	}
	screen_rig_finish_recorder(rig, recorder);
	cr_assert_eq(playback_start(&rig->app, rig->recording, &err), 0, "%s", err.text);
}

void screen_rig_replay_saved_history(struct screen_rig *rig)
{
	const char *pattern = arena_printf(rig->arena, "%s/ssdtop/recordings/*", rig->state_dir);
	struct error err;
	glob_t files;

	screen_rig_watch(rig);
	screen_rig_press(rig, 'W');
	while (rig->app.screen_recorder.saving) {
		poll(NULL, 0, 1);
		screen_recorder_update(&rig->app.screen_recorder);
	}
	app_release(&rig->app);
	cr_assert(glob(pattern, 0, NULL, &files) == 0 && files.gl_pathc == 1);
	rig->recording = recording_open(files.gl_pathv[0], &err);
	globfree(&files);
	cr_assert(rig->recording, "%s", err.text);
	cr_assert_eq(playback_start(&rig->app, rig->recording, &err), 0, "%s", err.text);
}

void screen_rig_draw(struct screen_rig *rig, int width, int height)
{
	canvas_reset(&rig->canvas, width, height);
	frame_draw(&rig->canvas, &rig->app);
}

void screen_rig_press(struct screen_rig *rig, int key)
{
	struct app *app = &rig->app;

	actions_handle(app, &rig->canvas, (struct input){ .key = key });
	while (browser_fd(&app->browser) >= 0) {
		poll(&(struct pollfd){ browser_fd(&app->browser), POLLIN, 0 }, 1, -1);
		app_update_tests(app);
	}
}
