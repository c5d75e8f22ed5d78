/* The path from the CPU to the selection, link by link, with the bottleneck marked. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/topology/format.h"

#define MAX_HOPS 12
#define INDENT 2

enum { COLUMN_HOP, COLUMN_LINK, COLUMN_RATE, COLUMN_BAR, COLUMN_REMARK, COLUMN_COUNT };

/* A line of the panel: a device, and the link that leads to it. */
struct path_hop {
	const char *name, *link;
	uint64_t bytes_per_s;
	size_t drive_count; /* that share the link */
};

struct hop_list {
	struct path_hop hops[MAX_HOPS];
	int count;
	struct path_hop best; /* the drive's fastest link; no name if it already has that */
	uint64_t narrowest_bytes_per_s, widest_bytes_per_s;
};

static int depth_of(const struct outline *outline, const struct outline_row *row)
{
	int depth = 1;

	for (; row->parent_row >= 0 && depth < MAX_HOPS; depth++)
		row = &outline->tree_rows[row->parent_row];
	return depth;
}

static struct path_hop best_link_of(struct arena *arena, const struct outline_row *row)
{
	const struct pcie_link *link = row->pcie;
	struct path_hop best = { .bytes_per_s =
					 pcie_bytes_per_s(link->drive_gen, link->drive_width) };

	best.link = format_pcie(arena, link->drive_gen, link->drive_width);
	if (row->drive && row->drive->serial_link.drive_bits_per_s) {
		uint64_t bits_per_s = row->drive->serial_link.drive_bits_per_s;

		best.link = arena_strdup(arena, format_bit_rate((double)bits_per_s).text);
		best.bytes_per_s = serial_bytes_per_s(row->drive->transport, bits_per_s);
	}
	if (row->drive && best.bytes_per_s > row->link_bytes_per_s)
		best.name = "the drive could do";
	return best;
}

static struct hop_list path_of(struct arena *arena, const struct app *app)
{
	const struct outline_row *row = app_selection(app);
	struct hop_list path = { .count = depth_of(app->outline, row),
				 .best = best_link_of(arena, row) };

	path.widest_bytes_per_s = path.best.name ? path.best.bytes_per_s : 0;
	for (int i = path.count - 1; i >= 0; i--) {
		struct path_hop *hop = &path.hops[i];

		hop->name = format_join(arena, format_join(arena, row->place, " ", row->name), " ",
					row->title);
		hop->link = row->link;
		hop->bytes_per_s = row->link_bytes_per_s;
		for (size_t d = 0; row->node && d < app->machine->drive_count; d++)
			hop->drive_count += drive_is_below(app->machine->drives[d], row->node);
		if (hop->bytes_per_s &&
		    (!path.narrowest_bytes_per_s || hop->bytes_per_s < path.narrowest_bytes_per_s))
			path.narrowest_bytes_per_s = hop->bytes_per_s;
		if (hop->bytes_per_s > path.widest_bytes_per_s)
			path.widest_bytes_per_s = hop->bytes_per_s;
		if (i > 0)
			row = &app->outline->tree_rows[row->parent_row];
	}
	return path;
}

static void draw_link(struct canvas *canvas, const struct column *columns, int y,
		      const struct hop_list *path, const struct path_hop *hop, enum style style)
{
	column_text(canvas, &columns[COLUMN_LINK], y, style, hop->link);
	if (!hop->bytes_per_s)
		return;
	column_text(canvas, &columns[COLUMN_RATE], y, style,
		    format_rate((double)hop->bytes_per_s).text);
	meter_draw(canvas, column_cell(&columns[COLUMN_BAR], y),
		   (double)hop->bytes_per_s / (double)path->widest_bytes_per_s, style);
}

static void draw_hop(struct canvas *canvas, const struct column *columns, int y,
		     const struct hop_list *path, int index)
{
	const struct path_hop *hop = &path->hops[index];
	bool narrowest = hop->bytes_per_s && hop->bytes_per_s == path->narrowest_bytes_per_s;
	bool is_bottleneck = path->narrowest_bytes_per_s < path->best.bytes_per_s ||
			     path->narrowest_bytes_per_s < path->hops[path->count - 1].bytes_per_s;
	enum style style = !narrowest ? STYLE_READ : is_bottleneck ? STYLE_WARNING : STYLE_GOOD;
	struct rect name = column_cell(&columns[COLUMN_HOP], y);
	struct rect remark = column_cell(&columns[COLUMN_REMARK], y);

	rect_take_left(&name, (index - 1) * INDENT);
	if (index > 0)
		canvas_text(canvas, &name, STYLE_BORDER, text_is_ascii() ? "`> " : "└→ ");
	canvas_text(canvas, &name, index == path->count - 1 ? STYLE_STRONG : STYLE_TEXT, hop->name);
	draw_link(canvas, columns, y, path, hop, style);
	if (narrowest)
		canvas_text(canvas, &remark, style, "← narrowest");
	if (hop->bytes_per_s && hop->drive_count > 1 &&
	    remark.width >= (int)sizeof(", shared by 99 drives"))
		canvas_printf(canvas, &remark, STYLE_DIM, "%sshared by %zu drives",
			      narrowest ? ", " : "", hop->drive_count);
}

/* For the deepest row, so that the list above does not change its height as the selection moves. */
int path_panel_height(const struct app *app)
{
	int deepest = 0;

	for (size_t i = 0; i < app->outline->row_count; i++)
		deepest = max_int(deepest, depth_of(app->outline, &app->outline->rows[i]));
	return deepest + 4;
}

void path_panel_draw(struct canvas *canvas, struct rect area, const struct app *app)
{
	const struct outline_row *row = app_selection(app);
	struct arena *arena = arena_new();
	struct hop_list path = path_of(arena, app);
	struct box box = box_draw(canvas, area, STYLE_BORDER_THROUGHPUT);
	struct column columns[COLUMN_COUNT] = {
		[COLUMN_HOP] = { "", 0, 28, 0, 5, false, 0, 0 },
		[COLUMN_LINK] = { "", 1, 8, 8, 1, false, 0, 0 },
		[COLUMN_RATE] = { "", 3, 10, 10, 3, true, 0, 0 },
		[COLUMN_BAR] = { "", 4, 8, 24, 7, false, 0, 0 },
		[COLUMN_REMARK] = { "", 2, 12, 32, 6, false, 0, 0 },
	};

	for (int i = 0; i < path.count; i++)
		column_widen(&columns[COLUMN_HOP],
			     i * INDENT + 3 + text_columns(path.hops[i].name));
	columns_fit(columns, COLUMN_COUNT, box.inside);
	box_title(canvas, &box.top, STYLE_STRONG,
		  arena_printf(arena, "Path to %s", row_short_name(row)));
	for (int i = 0; i < path.count && box.inside.height; i++)
		draw_hop(canvas, columns, rect_take_top(&box.inside, 1).y, &path, i);
	if (path.best.name && box.inside.height) {
		int y = rect_take_top(&box.inside, 1).y;
		struct rect name = column_cell(&columns[COLUMN_HOP], y);

		rect_take_left(&name, (path.count - 1) * INDENT + 1);
		canvas_text(canvas, &name, STYLE_DIM, path.best.name);
		draw_link(canvas, columns, y, &path, &path.best, STYLE_DIM);
	}
	rect_take_top(&box.inside, box.inside.height > 2);
	if (sheet_draw(canvas, box.inside, outline_details(arena, app->machine, app->sample, row),
		       0) > box.inside.height)
		box_title_right(canvas, &box.bottom, STYLE_DIM, "Enter shows the rest");
	arena_free(arena);
}
