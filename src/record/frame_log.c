/* Reads a MangoHud log: a few lines about the system, the columns' names, and a row for each frame.
 * `elapsed` is the time since logging began, at the frame's end. */
#include "ssdtop/record/frame_log.h"

#include "internal.h"

#include "ssdtop/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MAX_HEADER_LINES 50
#define UNIT_ROWS 15 /* the first rows, which vote on the units */
#define SIZE_SAMPLE_ROWS 65536
#define MAX_ELAPSED 1e16
#define MAX_ROUNDING_MS 1.0
#define MAX_EXACT_MS 0.2 /* nearly every row of a real log is within 0.1 */
#define MIN_GAP_MS 40
/* Between the sum of `frametime` and `elapsed`. Delays in logging cancel out, while a log_interval
 * close to the frame time adds up. */
#define MAX_DRIFT 0.003

enum column { COLUMN_FPS, COLUMN_FRAMETIME, COLUMN_ELAPSED, COLUMN_COUNT };

static const char *const column_names[COLUMN_COUNT] = { "fps", "frametime", "elapsed" };

struct field_text {
	const char *text;
	size_t length;
};

struct row {
	double values[COLUMN_COUNT];
	size_t line_number;
};

/* How `frametime` compares with the steps in `elapsed`. They agree if each frame has its row. */
struct agreement {
	size_t row_count, matching_count, exact_count;
	size_t long_count, missed_long_count;
	double frames_ms, steps_ms;
	double last_frame_ms, last_step_ms;
	size_t gap_line_number; /* of the first row that follows missing ones */
};

struct parser {
	size_t line_number;
	uint64_t text_bytes, file_bytes;
	bool is_utf16, is_cut;
	char *text; /* a terminated copy of the line */
	size_t text_capacity;

	const char *other_kind; /* what the file is, if it turns out to be no log */
	bool has_text, has_system_header;
	char separator; /* 0 until the columns are known */
	size_t columns[COLUMN_COUNT], field_count;

	struct row first_rows[UNIT_ROWS], last_row;
	size_t row_count;
	int rounded_digits; /* the most that an `elapsed` in E notation has had */
	struct row last_rounded_row;

	double frametime_unit_ms, elapsed_unit_ms;
	double lead_ms, elapsed_ms;
	size_t lead_row_count, timed_row_count;
	struct agreement agreement;
	float *frames_ms;
	size_t count, capacity;
};

/* Takes a field off `*rest`, which is NULL after the last, and strips its blanks and quotes. */
static struct field_text next_field(const char **rest, char separator)
{
	const char *start = *rest, *end = start;

	for (bool is_quoted = false; *end && (is_quoted || *end != separator); end++)
		is_quoted ^= *end == '"';
	*rest = *end ? end + 1 : NULL;
	while (start < end && (*start == ' ' || *start == '"'))
		start++;
	while (start < end && (end[-1] == ' ' || end[-1] == '"'))
		end--;
	return (struct field_text){ start, (size_t)(end - start) };
}

static bool field_is(struct field_text field, const char *word)
{
	return field.length == strlen(word) && strncasecmp(field.text, word, field.length) == 0;
}

/* Takes a decimal point or comma. Gives NAN for anything but a number without a sign. strtod() is
 * left for E notation, since it would take most of the time. */
static double parse_number(struct field_text field)
{
	char copy[40], *end;
	uint64_t digits = 0;
	double divisor = 1;
	bool has_point = false, is_plain = field.length < 20;

	if (!field.length || field.length >= sizeof(copy) || !isdigit((unsigned char)*field.text))
		return NAN;
	for (size_t i = 0; i < field.length; i++) {
		copy[i] = field.text[i] == ',' ? '.' : field.text[i];
		if (copy[i] >= '0' && copy[i] <= '9') {
			digits = digits * 10 + (uint64_t)(copy[i] - '0');
			divisor *= has_point ? 10 : 1;
		} else if (copy[i] == '.' && !has_point) {
			has_point = true;
		} else {
			is_plain = false;
		}
	}
	if (is_plain)
		return (double)digits / divisor;
	copy[field.length] = '\0';

	double value = strtod(copy, &end);

	return *end || !isfinite(value) ? NAN : value;
}

/* The digits before the E of a number in E notation; otherwise 0. */
static int count_rounded_digits(struct field_text field)
{
	int count = 0;

	for (size_t i = 0; i < field.length; i++) {
		if (field.text[i] == 'E' || field.text[i] == 'e')
			return count;
		count += field.text[i] >= '0' && field.text[i] <= '9';
	}
	return 0;
}

/* Returns a bit for each column that the line names. */
static unsigned find_columns(struct parser *parser, const char *text, char separator)
{
	unsigned found = 0;

	for (size_t index = 0; text; index++) {
		struct field_text field = next_field(&text, separator);

		for (int column = 0; column < COLUMN_COUNT; column++) {
			if (field_is(field, column_names[column]) && !(found & 1u << column)) {
				parser->columns[column] = index;
				found |= 1u << column;
			}
		}
		if (field.length)
			parser->field_count = index + 1;
	}
	return found;
}

static const char *recognise_other_kind(const char *text)
{
	if (strcasestr(text, "MsBetweenPresents") || strcasestr(text, "SwapChainAddress"))
		return "it is from PresentMon or CapFrameX; only MangoHud's logs can be read";
	if (strstr(text, "% Min FPS"))
		return "it is MangoHud's summary; give the log beside it, without _summary in its "
		       "name";
	if (text[0] == '{')
		return "it is JSON, such as a recording; give the .csv file that MangoHud wrote";
	if (text_starts_with(text, "PK\3\4"))
		return "it is a spreadsheet or a zip archive; give the .csv file that MangoHud "
		       "wrote";
	return NULL;
}

static int refuse_kind(const struct parser *parser, struct error *err)
{
	return error_set(err, -EINVAL, "%s",
			 parser->other_kind
				 ?: "it is not a MangoHud log: no line names the columns fps, "
				    "frametime and elapsed");
}

static int read_header_line(struct parser *parser, const char *text, struct error *err)
{
	for (const char *separator = ",;\t"; *separator; separator++) {
		unsigned found = find_columns(parser, text, *separator);

		if (__builtin_popcount(found) == COLUMN_COUNT) {
			parser->separator = *separator;
			return 0;
		}
		if (__builtin_popcount(found) == COLUMN_COUNT - 1)
			return error_set(err, -EINVAL,
					 "line %zu has no column %s; it is cut off, or not a log "
					 "of MangoHud 0.6 or later",
					 parser->line_number, column_names[__builtin_ctz(~found)]);
	}
	parser->has_text |= text[strspn(text, " \t")] != '\0';
	parser->has_system_header |= text_starts_with(text, "os,cpu,gpu");
	parser->other_kind = parser->other_kind ?: recognise_other_kind(text);
	return parser->line_number < MAX_HEADER_LINES ? 0 : refuse_kind(parser, err);
}

static void compare_with_step(struct agreement *agreement, double frame_ms, double step_ms,
			      size_t line_number)
{
	bool is_matching = fabs(frame_ms - step_ms) <= frame_ms / 4 + MAX_ROUNDING_MS;

	/* A game that is preempted while it logs has a long step, and then a long `frametime`. */
	if (agreement->row_count) {
		bool is_missed = frame_ms > step_ms + agreement->last_step_ms + MIN_GAP_MS;
		bool follows_gap = agreement->last_step_ms > agreement->last_frame_ms + MIN_GAP_MS;

		agreement->missed_long_count += is_missed;
		agreement->long_count +=
			is_matching && step_ms > agreement->last_step_ms + MIN_GAP_MS;
		if (is_matching && follows_gap && !agreement->gap_line_number)
			agreement->gap_line_number = line_number - 1;
	}
	agreement->row_count++;
	agreement->matching_count += is_matching;
	agreement->exact_count += fabs(frame_ms - step_ms) <= MAX_EXACT_MS;
	agreement->frames_ms += frame_ms;
	agreement->steps_ms += step_ms;
	agreement->last_frame_ms = frame_ms;
	agreement->last_step_ms = step_ms;
}

static void add_frame(struct parser *parser, const struct row *row)
{
	double frame_ms = row->values[COLUMN_FRAMETIME] * parser->frametime_unit_ms;
	double elapsed_ms = row->values[COLUMN_ELAPSED] * parser->elapsed_unit_ms;
	double step_ms = elapsed_ms - parser->elapsed_ms;
	/* For a new window or swapchain, `frametime` is the time since boot. */
	bool is_first_present = frame_ms > elapsed_ms + 1000;

	/* The first row only marks a start. The frame after a first present builds the overlay. */
	if (!parser->timed_row_count)
		parser->lead_row_count = is_first_present ? 2 : 1;
	parser->elapsed_ms = elapsed_ms;
	if (parser->timed_row_count++ < parser->lead_row_count) {
		parser->lead_ms = elapsed_ms;
		return;
	}
	if (!((float)step_ms > 0))
		return;
	if (!is_first_present)
		compare_with_step(&parser->agreement, frame_ms, step_ms, row->line_number);
	RESERVE(parser->frames_ms, parser->capacity, parser->count + 1);
	parser->frames_ms[parser->count++] = (float)step_ms;
}

/* `frametime` is in µs to 0.6.8, where `fps` times it is 1e6, and later in ms. `elapsed` is in ns,
 * but in µs in the first releases of 0.6, where its step is about `frametime`. */
static void add_first_rows(struct parser *parser)
{
	size_t frametime_us_votes = 0, elapsed_us_votes = 0;

	for (size_t i = 1; i < parser->row_count; i++) {
		const double *values = parser->first_rows[i].values;
		double step =
			values[COLUMN_ELAPSED] - parser->first_rows[i - 1].values[COLUMN_ELAPSED];

		frametime_us_votes += values[COLUMN_FPS] * values[COLUMN_FRAMETIME] > 3e4;
		elapsed_us_votes += step > 0 && step < 30 * values[COLUMN_FRAMETIME];
	}

	bool is_frametime_us = 2 * frametime_us_votes >= parser->row_count;
	bool is_elapsed_us = is_frametime_us && 2 * elapsed_us_votes >= parser->row_count;

	parser->frametime_unit_ms = is_frametime_us ? 1e-3 : 1;
	parser->elapsed_unit_ms = is_elapsed_us ? 1e-3 : 1e-6;
	for (size_t i = 0; i < parser->row_count; i++)
		add_frame(parser, &parser->first_rows[i]);
}

static int parse_row(struct parser *parser, const struct field_text *fields, struct row *row,
		     struct error *err)
{
	for (int column = 0; column < COLUMN_COUNT; column++) {
		struct field_text field = fields[column];
		bool is_infinite = column == COLUMN_FPS && field_is(field, "inf");

		row->values[column] = is_infinite ? 0 : parse_number(field);
		if (!field.length)
			return error_set(err, -EINVAL, "line %zu is damaged: it has no %s",
					 row->line_number, column_names[column]);
		if (!(row->values[column] < MAX_ELAPSED))
			return error_set(err, -EINVAL, "line %zu is damaged: its %s is '%.*s'",
					 row->line_number, column_names[column],
					 field.length < 40 ? (int)field.length : 40, field.text);
	}
	if (row->values[COLUMN_ELAPSED] < parser->last_row.values[COLUMN_ELAPSED])
		return error_set(
			err, -EINVAL,
			"time runs backwards in line %zu; were its rows sorted, or two logs "
			"joined?",
			row->line_number);
	return 0;
}

static int read_row(struct parser *parser, const char *text, struct error *err)
{
	struct field_text fields[COLUMN_COUNT] = { 0 };
	struct row row = { .line_number = parser->line_number };
	size_t field_count = 0;

	for (size_t index = 0; text; index++) {
		struct field_text field = next_field(&text, parser->separator);

		for (int column = 0; column < COLUMN_COUNT; column++) {
			if (parser->columns[column] == index)
				fields[column] = field;
		}
		if (field.length)
			field_count = index + 1;
	}
	if (!field_count)
		return 0;
	if (field_is(fields[COLUMN_FPS], "os") || field_is(fields[COLUMN_FPS], "v1") ||
	    field_is(fields[COLUMN_FPS], "fps"))
		return error_set(err, -EINVAL,
				 "another log starts in line %zu; give each by itself",
				 row.line_number);
	if (field_count > parser->field_count)
		return error_set(err, -EINVAL, "line %zu is damaged: it has %zu fields, not %zu",
				 row.line_number, field_count, parser->field_count);
	if (parse_row(parser, fields, &row, err))
		return err->code;

	int digits = count_rounded_digits(fields[COLUMN_ELAPSED]);

	if (digits)
		parser->last_rounded_row = row;
	if (digits > parser->rounded_digits)
		parser->rounded_digits = digits;
	parser->last_row = row;
	if (parser->row_count < UNIT_ROWS)
		parser->first_rows[parser->row_count] = row;
	else
		add_frame(parser, &row);
	if (++parser->row_count == UNIT_ROWS)
		add_first_rows(parser);
	return 0;
}

/* Rows differ little in length, so the first ones tell of a file that is far too long. */
static bool is_too_long(const struct parser *parser)
{
	if (parser->line_number == SIZE_SAMPLE_ROWS && parser->row_count > SIZE_SAMPLE_ROWS / 2 &&
	    parser->file_bytes / parser->text_bytes > 2 * MAX_FRAMES / SIZE_SAMPLE_ROWS)
		return true;
	return parser->count > MAX_FRAMES || parser->line_number > 3 * (size_t)MAX_FRAMES;
}

/* All that is read is ASCII, from which UTF-16 differs only by its zero bytes. */
static char *copy_as_ascii(struct parser *parser, const struct line *line)
{
	const unsigned char *bytes = (const unsigned char *)line->text;
	size_t start = 0, length = 0;

	if (!parser->line_number && line->length >= 2) {
		bool has_utf16_bom = bytes[0] >= 0xfe && (bytes[0] ^ bytes[1]) == 1;
		bool has_utf8_bom = line->length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0;

		parser->is_utf16 = has_utf16_bom || !bytes[0] != !bytes[1];
		start = has_utf16_bom ? 2 : has_utf8_bom ? 3 : 0;
	}
	RESERVE(parser->text, parser->text_capacity, line->length + 1);

	char *text = parser->text;
	bool is_utf16 = parser->is_utf16;

	for (size_t i = start; i < line->length; i++) {
		if (bytes[i] || !is_utf16)
			text[length++] = line->text[i] ?: '?';
	}
	while (length && text[length - 1] == '\r')
		length--;
	text[length] = '\0';
	if (!parser->separator && !parser->other_kind && !is_utf16 &&
	    memchr(bytes, 0, line->length))
		parser->other_kind = recognise_other_kind(text) ?: "it is not a text file";
	return text;
}

static int read_line(struct parser *parser, const struct line *line, struct error *err)
{
	parser->text_bytes += line->length + 1;
	for (char *rest = copy_as_ascii(parser, line); rest;) {
		const char *text = strsep(&rest, "\r");

		parser->line_number++;
		if (!parser->separator) {
			if (read_header_line(parser, text, err))
				return err->code;
		} else if (read_row(parser, text, err)) {
			if (rest || !line->is_unfinished)
				return err->code;
			parser->is_cut = true;
		}
		if (is_too_long(parser))
			return error_set(
				err, -EFBIG,
				"it has more than the 16 million frames that a log may have");
	}
	return 0;
}

static int read_lines(struct parser *parser, const char *path, struct error *err)
{
	struct lines *lines = lines_open(path, "frame log", err);
	struct line line;
	int outcome;

	if (!lines)
		return err->code;
	do
		outcome = lines_next(lines, &line, err);
	while (outcome > 0 && (outcome = read_line(parser, &line, err)) == 0);
	if (outcome == -E2BIG && !parser->separator)
		outcome = refuse_kind(parser, err);
	if (lines_ending(lines) == LINES_DAMAGED)
		outcome = error_set(err, -EINVAL, "its gzip is damaged");
	parser->is_cut |= lines_ending(lines) == LINES_CUT_OFF;
	lines_close(lines);
	return outcome;
}

static int check_has_frames(const struct parser *parser, struct error *err)
{
	if (parser->count)
		return 0;
	if (!parser->separator && parser->other_kind)
		return refuse_kind(parser, err);
	if (parser->is_cut || (!parser->separator && parser->has_system_header))
		return error_set(err, -EINVAL, "it is cut off before its first frame");
	if (parser->separator)
		return error_set(err, -EINVAL,
				 "it has no frames: logging stopped as soon as it began");
	return parser->has_text ? refuse_kind(parser, err) : error_set(err, -EINVAL, "it is empty");
}

static int check_rounding(const struct parser *parser, struct error *err)
{
	const struct row *row = &parser->last_rounded_row;
	double exponent =
		floor(log10(row->values[COLUMN_ELAPSED] + 1)) + 1 - parser->rounded_digits;

	if (!parser->rounded_digits ||
	    pow(10, exponent) * parser->elapsed_unit_ms < 2 * MAX_ROUNDING_MS)
		return 0;
	return error_set(err, -EINVAL,
			 "elapsed is rounded to %d digits, as in line %zu, which is too coarse for "
			 "frames; give MangoHud's own file, or save that column as whole numbers",
			 parser->rounded_digits, row->line_number);
}

/* mangoapp gets its frame times from gamescope through a queue, so it may be late for any. */
static int check_every_frame(const struct parser *parser, bool is_mangoapp, struct error *err)
{
	const struct agreement *agreement = &parser->agreement;
	bool is_exact =
		parser->rounded_digits || 4 * agreement->exact_count >= agreement->row_count;
	bool do_most_match = 2 * agreement->matching_count >= agreement->row_count;
	bool do_sums_match = fabs(agreement->frames_ms - agreement->steps_ms) <=
			     MAX_DRIFT * agreement->steps_ms + MIN_GAP_MS;

	if (do_most_match && agreement->gap_line_number && !is_mangoapp)
		return error_set(err, -EINVAL, "rows are missing before line %zu",
				 agreement->gap_line_number);
	if (do_most_match && (is_mangoapp || (is_exact && do_sums_match)) &&
	    agreement->missed_long_count <= agreement->long_count)
		return 0;
	return error_set(
		err, -EINVAL,
		"it has a row every %s instead of one for each frame, so it misses stutters; "
		"set log_interval=0 for MangoHud",
		format_duration(agreement->steps_ms / (double)agreement->row_count / 1000).text);
}

/* When clocks go back, a local time occurs twice: takes the one nearer to `near_unix_s`. */
static double parse_local_time(const char *text, double near_unix_s)
{
	struct tm named = { 0 };
	double best_unix_s = NAN;

	if (!strptime(text, "_%Y-%m-%d_%H-%M-%S", &named))
		return NAN;
	for (int is_dst = 1; is_dst >= 0; is_dst--) {
		struct tm local = named;

		local.tm_isdst = is_dst;

		double unix_s = (double)mktime(&local);
		bool exists = local.tm_mday == named.tm_mday && local.tm_hour == named.tm_hour &&
			      local.tm_min == named.tm_min;

		if (exists && (isnan(best_unix_s) ||
			       fabs(unix_s - near_unix_s) < fabs(best_unix_s - near_unix_s)))
			best_unix_s = unix_s;
	}
	return best_unix_s;
}

/* A copy may have more after the time, as in "game_2026-03-01_21-14-03 (1).csv.gz". */
static double parse_named_time(const char *file_name, double near_unix_s)
{
	double named_unix_s = NAN;

	for (const char *at = file_name; (at = strchr(at, '_')); at++) {
		double unix_s = parse_local_time(at, near_unix_s);

		if (!isnan(unix_s))
			named_unix_s = unix_s;
	}
	return named_unix_s;
}

static int parse_file(struct parser *parser, const char *path, struct error *err)
{
	if (read_lines(parser, path, err))
		return err->code;
	if (parser->row_count < UNIT_ROWS)
		add_first_rows(parser);
	return check_has_frames(parser, err)
		       ?: check_rounding(parser, err)
		       ?: check_every_frame(parser,
					    text_starts_with(basename(path), "mangoapp_"), err);
}

int frame_log_read(struct arena *arena, const char *path, struct frame_log *log,
		   const char **warning, struct error *err)
{
	bool is_stdin = text_equal(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	struct stat status;
	bool is_regular = (is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
			  S_ISREG(status.st_mode);
	struct parser parser = { .file_bytes = is_regular ? (uint64_t)status.st_size : 0 };
	struct error cause;
	int failure = parse_file(&parser, path, &cause);

	*warning = NULL;
	if (!failure) {
		*log = (struct frame_log){
			.name = arena_strdup(arena, name),
			.frames_ms = ARENA_COPY(arena, parser.frames_ms, parser.count),
			.count = parser.count,
			.lead_s = parser.lead_ms / 1000,
			.length_s = parser.elapsed_ms / 1000,
			.written_unix_s = is_regular ? (double)status.st_mtim.tv_sec +
							       (double)status.st_mtim.tv_nsec / 1e9
						     : NAN,
			.is_named_by_end = parser.frametime_unit_ms < 1,
		};
		log->named_unix_s = parse_named_time(
			basename(path),
			log->written_unix_s - (log->is_named_by_end ? 0 : log->length_s));
	}
	if (!failure && parser.is_cut) {
		error_set(&cause, 0,
			  "%s: it is cut off at line %zu; the frames before that are used", name,
			  parser.line_number);
		*warning = arena_strdup(arena, cause.text);
	}
	free(parser.frames_ms);
	free(parser.text);
	return failure ? error_set(err, failure, "%s: %s", name, cause.text) : 0;
}
