/* A copy's verdict in words. */
#include "ssdtop/history/copy.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>

#define BRIEF_COLUMNS 76
#define SOME_BYTES 1e6
#define NOTABLE_BYTES 100e6

#define APPEND(...) text_append(text, COPY_TEXT_SIZE, __VA_ARGS__)

static void append_limit(char *text, const struct copy_verdict *copy, bool is_brief)
{
	/* The device, if there is one, stands between the first two. */
	static const struct {
		const char *before, *after, *reason;
	} limits[LIMIT_COUNT] = {
		[LIMIT_SOURCE] = { "the source, ", "", "it cannot read faster" },
		[LIMIT_TARGET] = { "the target, ", "", "it cannot write faster" },
		[LIMIT_CACHE] = { "", "'s full cache", "its writes have slowed down" },
		[LIMIT_HEAT] = { "heat in ", "", "it throttles" },
		[LIMIT_LINK] = { "the link of ", "", "it is full" },
		[LIMIT_UPLINK] = { "the uplink of ", "", "it is full" },
		[LIMIT_WRITEBACK] = { "writing out RAM", "", "the program adds no more for now" },
		[LIMIT_SMALL_FILES] = { "small files, one at a time", "", "each has a fixed cost" },
		[LIMIT_SYNC] = { "a sync after each file or write", "",
				 "the drive must confirm each" },
		[LIMIT_PROGRAM] = { "", " itself", NULL },
	};
	static const char *const program_reasons[] = {
		[DETAIL_COMPUTES] = "it is busy on the CPU",
		[DETAIL_SLEEPS] = "it waits, but not for a drive",
		[DETAIL_SMALL_REQUESTS] = "small blocks, one at a time",
	};
	enum copy_limit limit = copy->cause.limit;
	bool is_program = limit == LIMIT_PROGRAM;

	APPEND("Likely limit: %s%s%s", limits[limit].before,
	       is_program ? copy->program : copy->cause.device, limits[limit].after);
	if (!is_brief || (is_program && !(copy->left_s > 0)))
		APPEND(" (%s)",
		       is_program ? program_reasons[copy->cause.detail] : limits[limit].reason);
}

static void append_cause(char *text, const struct copy_verdict *copy, bool is_brief)
{
	if (copy->cause.limit)
		append_limit(text, copy, is_brief);
	else if (copy->cause.detail == DETAIL_FILLS_RAM)
		APPEND("RAM takes the writes so far");
	else if (copy->cause.detail == DETAIL_TAKES_TURNS)
		APPEND("It waits for %s and %s in turn", copy->source, copy->target);
	else if (copy->cause.detail == DETAIL_BUSY_AND_SYNCS)
		APPEND("%s is busy with both data and frequent syncs", copy->cause.device);
}

static void append_unwritten(char *text, const struct copy_verdict *copy, bool is_brief)
{
	char sentence[96] = "";
	bool is_short = is_brief && *text;

	if (!(copy->unwritten_bytes >= (copy->has_data_in_ram ? SOME_BYTES : NOTABLE_BYTES)))
		return;
	text_append(sentence, sizeof(sentence), "%s %sin RAM%s",
		    format_capacity(copy->unwritten_bytes).text, is_short ? "" : "still unwritten ",
		    is_brief ? "" : " for all drives");
	if (copy->left_s > 0)
		text_append(sentence, sizeof(sentence),
			    is_brief ? ", ~%s to write" : ", about %s at this rate",
			    format_time_left(copy->left_s).text);
	if (!is_short || text_columns(text) + text_columns(sentence) + 2 <= BRIEF_COLUMNS)
		APPEND("%s%s", *text ? ". " : "", sentence);
}

void copy_describe(char text[COPY_TEXT_SIZE], const struct copy_verdict *copy, bool is_brief)
{
	*text = '\0';
	append_cause(text, copy, is_brief);
	append_unwritten(text, copy, is_brief);
}

void copy_describe_whole(char text[COPY_TEXT_SIZE], const struct copy_verdict *copy)
{
	char rest[COPY_TEXT_SIZE];
	bool has_source = *copy->source && !copy->is_draining;
	bool is_sure = has_source && !copy->is_source_inferred;

	*text = '\0';
	if (*copy->program && !copy->is_draining)
		APPEND("%s %s", copy->program, is_sure ? "copies" : "writes");
	else
		APPEND("Writing");
	APPEND(" %s", format_rate(copy->bytes_per_s).text);
	if (is_sure)
		APPEND(" from %s", copy->source);
	if (*copy->target)
		APPEND(" to %s", copy->target);
	if (has_source && !is_sure)
		APPEND(", probably from %s", copy->source);
	copy_describe(rest, copy, false);
	APPEND("%s%s.", *rest ? ". " : "", rest);
}
