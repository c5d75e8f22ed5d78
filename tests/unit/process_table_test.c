#include "../../ui/internal.h"

#include <criterion/criterion.h>

static struct process_table table;

static void tear_down(void)
{
	process_table_release(&table);
}

TestSuite(process_table, .fini = tear_down);

static void add(double interval_s, size_t count, const struct process_sample *processes)
{
	process_table_add(&table, &(struct sample){ .time_s = table.time_s + interval_s,
						    .interval_s = interval_s,
						    .processes = { processes, count, false } });
}

static int listed(struct process_order order)
{
	struct arena *arena = arena_new();
	int count = process_rows(arena, &table, NULL, &order).count;

	arena_free(arena);
	return count;
}

Test(process_table, rates_hold_for_a_second_and_totals_take_in_earlier_bytes)
{
	struct process_sample cp = { .pid = 5,
				     .read_bytes_per_s = 400,
				     .earlier_read_bytes = 1000 };

	add(0.25, 1, &cp);
	add(0.25, 0, NULL);
	add(0.25, 0, NULL);
	cr_expect_eq(table.entries[0].process.read_bytes_per_s, 400);
	add(0.25, 0, NULL);
	cr_expect_eq(table.entries[0].process.read_bytes_per_s, 100);
	cr_expect_eq(table.entries[0].read_bytes, 1100);
}

Test(process_table, a_quiet_process_lingers_and_then_keeps_only_its_totals)
{
	add(1, 1, &(struct process_sample){ .pid = 5, .name = "Steam", .read_bytes_per_s = 400 });
	add(30, 0, NULL);
	cr_expect_eq(listed((struct process_order){ 0 }), 1);
	add(40, 0, NULL);
	cr_expect_eq(listed((struct process_order){ 0 }), 0);
	cr_expect_eq(listed((struct process_order){ .key = BY_READ_TOTAL }), 1);
	cr_expect_eq(listed((struct process_order){ .filter = "steam" }), 1);
	cr_expect_eq(listed((struct process_order){ .filter = "cp" }), 0);
}

Test(process_table, drives_share_a_row_and_a_reused_pid_does_not)
{
	struct process_sample rows[] = {
		{ .pid = 5, .start_ticks = 1, .device = "sda", .read_bytes_per_s = 400 },
		{ .pid = 5, .start_ticks = 1, .device = "sdb", .write_bytes_per_s = 300 },
		{ .pid = 5, .start_ticks = 2, .write_bytes_per_s = 10 },
	};
	struct arena *arena = arena_new();

	add(1, COUNT_OF(rows), rows);

	struct process_rows shown = process_rows(arena, &table, NULL, &(struct process_order){ 0 });

	cr_assert_eq(shown.count, 2);
	cr_expect_str_eq(shown.items[0].drives, "sda, sdb");
	cr_expect_eq(process_bytes_per_s(&shown.items[0].entry->process), 700);
	cr_expect_str_eq(shown.items[1].drives, "");
	arena_free(arena);
}
