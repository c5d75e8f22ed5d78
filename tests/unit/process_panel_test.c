/* The Overview's panel of processes, and the order of their rows. */
#include "../../ui/views/internal.h"
#include "workstation.h"

#include "ssdtop/base/text.h"

#include <criterion/criterion.h>
#include <string.h>

#define THROTTLED_TICK 888

static struct screen_rig rig;

static void set_up(void)
{
	screen_rig_start_workstation(&rig);
	rig.live_ticks = THROTTLED_TICK;
	screen_rig_watch(&rig);
}

static void tear_down(void)
{
	screen_rig_stop(&rig);
}

TestSuite(process_panel, .init = set_up, .fini = tear_down);

static const char *canvas_as_text(void)
{
	const char *text = "";

	for (int i = 0; i < rig.canvas.width * rig.canvas.height; i++) {
		if (rig.canvas.cells[i].glyph)
			text = arena_printf(rig.arena, "%s%lc", text, rig.canvas.cells[i].glyph);
	}
	return text;
}

static const char *panel_text(int width, int height)
{
	canvas_reset(&rig.canvas, width, height);
	usage_panel_draw(&rig.canvas, (struct rect){ 0, 0, width, height }, &rig.app);
	return canvas_as_text();
}

Test(process_panel, says_what_is_copied_and_how_far_at_every_height)
{
	static const char *const parts[] = { "cp  pak", "….pak", "nvme0n1 → nvme1n1",
					     "■┄",      " 18 %", "2 min left" };

	for (int height = 1; height <= 14; height++) {
		const char *text = panel_text(80, height);

		for (size_t i = 0; i < COUNT_OF(parts); i++)
			cr_expect(strstr(text, parts[i]), "no '%s' in %s", parts[i], text);
		cr_expect(height == 1 || strstr(text, "heat in nvme1n1"), "no limit in %s", text);
	}
}

Test(process_panel, never_cuts_the_verdict_in_a_word)
{
	char whole[COPY_TEXT_SIZE];

	copy_describe(whole, &app_usage(&rig.app)->copy, true);
	for (int width = 20; width <= 80; width++) {
		panel_text(width, 2);
		memmove(rig.canvas.cells, rig.canvas.cells + width, width * sizeof(struct cell));
		rig.canvas.height = 1;

		char *shown = text_trim(arena_strdup(rig.arena, canvas_as_text()));
		size_t length = strlen(shown) - (text_ends_with(shown, "…") ? strlen("…") : 0);

		cr_expect(length && !strncmp(shown, whole, length) && strchr(" ", whole[length]),
			  "'%s' at %d columns", shown, width);
	}
}

Test(process_panel, a_long_name_keeps_its_extension)
{
	static const char *const cases[][2] = {
		{ "exactly.ten", "exact….ten" },      { "backup-2026.tar.gz", "ba….tar.gz" },
		{ "no-extension", "no-extens…" },     { "a.long-ending", "a.long-en…" },
		{ "固态硬盘固态.iso", "固态… .iso" }, { "\033[2J\xff.bin", "?[2J?.bin " },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		canvas_reset(&rig.canvas, 10, 1);
		file_name_draw(&rig.canvas, &(struct rect){ 0, 0, 10, 1 }, cases[i][0]);
		cr_expect_str_eq(canvas_as_text(), cases[i][1]);
	}
}

static const char *listed(struct process_order order)
{
	struct process_entry entries[] = {
		{ .process = { .pid = 1, .name = "writer" }, .active_s = 2 },
		{ .process = { .pid = 2, .name = "ended" }, .active_s = 1 },
		{ .process = { .pid = 2, .name = "copier" }, .active_s = 2 },
		{ .process = { .pid = 3, .name = "reader" }, .active_s = 2 },
	};
	struct process_table table = {
		.entries = entries,
		.count = COUNT_OF(entries),
		.transfers = { { .pid = 1, .target = "sdb" },
			       { .pid = 2, .source = "sda", .target = "sdd", .file = "Film.mkv" },
			       { .pid = 3, .source = "sdc" } },
	};
	struct process_rows rows = process_rows(rig.arena, &table, NULL, &order);
	const char *text = "";

	for (int i = 0; i < rows.count; i++)
		text = arena_printf(rig.arena, "%s%s: %s;", text, rows.items[i].entry->process.name,
				    rows.items[i].drives);
	return text;
}

Test(process_panel, sorts_and_filters_by_route_and_file)
{
	cr_expect_str_eq(listed((struct process_order){ .key = BY_DRIVE }),
			 "copier: sda → sdd;writer: → sdb;reader: sdc →;ended: ;");
	cr_expect_str_eq(listed((struct process_order){ .filter = "sdd" }), "copier: sda → sdd;");
	cr_expect_str_eq(listed((struct process_order){ .filter = "film" }), "copier: sda → sdd;");
}
