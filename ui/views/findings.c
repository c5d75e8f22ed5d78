#include "internal.h"

#include "ssdtop/base/text.h"

#include <wchar.h>

#define MARK_COLUMNS 3
#define MAX_SHOWN 8
#define LAST_PRIORITY 4

struct finding_choice {
	const struct finding *findings[MAX_SHOWN];
	int count, rows;
};

/* The last column up to `limit` that follows a word, or a clause; 0 if there is none. */
static int last_break(const struct canvas *canvas, struct rect line, int limit, bool is_clause)
{
	for (int x = limit; x > 0; x--) {
		const struct cell *cell = canvas_cell(canvas, line.x + x, line.y);

		if (cell && cell->glyph == L' ' && cell[-1].glyph != L' ' &&
		    (!is_clause || (cell[-1].glyph && wcschr(L".,:;", cell[-1].glyph))))
			return x;
	}
	return 0;
}

/* Ends a line after a clause or a word, with the key that shows the rest. */
static void mark_cut(struct canvas *canvas, struct rect line)
{
	int limit = line.width - text_columns(" … f more");
	int clause_end = last_break(canvas, line, limit, true);

	rect_take_left(&line, clause_end > limit * 2 / 3 ? clause_end
							 : last_break(canvas, line, limit, false));
	canvas_fill(canvas, line, L' ', STYLE_TEXT);
	canvas_text(canvas, &line, STYLE_DIM, " … ");
	canvas_text(canvas, &line, STYLE_KEY, "f");
	canvas_text(canvas, &line, STYLE_DIM, " more");
}

int finding_draw(struct canvas *canvas, struct rect area, const struct finding *finding)
{
	struct rect mark = rect_take_left(&area, MARK_COLUMNS);
	bool warning = finding->severity == SEVERITY_WARNING;
	bool is_all_clear = !finding->id && finding->is_verdict;
	char text[1024] = "";

	area.width--;
	text_append(text, sizeof(text), "%s %s", finding->text, finding->advice ?: "");

	int rows = canvas_paragraph(canvas, area, 0, STYLE_TEXT, text);

	if (canvas)
		canvas_text(canvas, &mark,
			    warning        ? STYLE_WARNING
			    : is_all_clear ? STYLE_GOOD
					   : STYLE_KEY,
			    warning        ? " !"
			    : is_all_clear ? " ●"
					   : " i");
	if (canvas && rows > area.height && area.height > 0)
		mark_cut(canvas, rect_take_bottom(&area, 1));
	return rows;
}

/* Lower comes first: a drive that has moved, findings about the selection, warnings, the
 * selection's all-clear, then the rest. */
static int priority_of(const struct finding *finding, const struct outline_row *selection)
{
	if (text_equal(finding->id, "drive-moved"))
		return 0;
	if (selection && outline_row_has_finding(selection, finding))
		return finding->id && !finding->is_minor ? 1 : 3;
	return finding->severity == SEVERITY_WARNING ? 2 : LAST_PRIORITY;
}

static struct finding_choice choose_findings(int width, int max_rows, const struct app *app,
					     const struct outline_row *selection)
{
	struct finding_choice choice = { 0 };

	for (int priority = 0; priority <= LAST_PRIORITY && max_rows > 0; priority++) {
		for (size_t i = 0; i < app->outline->remarks.count && choice.count < MAX_SHOWN;
		     i++) {
			const struct finding *finding = &app->outline->remarks.items[i];

			if (priority_of(finding, selection) != priority)
				continue;

			int rows = finding_draw(NULL, (struct rect){ .width = width }, finding);

			if (choice.rows >= max_rows)
				return choice;
			choice.findings[choice.count++] = finding;
			choice.rows += rows;
		}
	}
	return choice;
}

int findings_tallest_height(int width, const struct app *app)
{
	struct remarks remarks = app->outline->remarks;
	int rows = 0;

	for (size_t i = 0; i < remarks.count; i++)
		rows = max_int(rows, finding_draw(NULL, (struct rect){ .width = width },
						  &remarks.items[i]));
	return rows;
}

int findings_height(int width, int max_rows, const struct app *app)
{
	struct finding_choice choice = choose_findings(width, max_rows, app, NULL);

	return (size_t)choice.count < app->outline->remarks.count ? max_rows
								  : min_int(choice.rows, max_rows);
}

void findings_draw(struct canvas *canvas, struct rect strip, const struct app *app)
{
	struct finding_choice choice =
		choose_findings(strip.width, strip.height, app, app_selection(app));

	canvas_add_hotspot(canvas, strip, HOTSPOT_KEY, 'f');
	for (int i = 0; i < choice.count; i++)
		rect_take_top(&strip, finding_draw(canvas, strip, choice.findings[i]));
}
