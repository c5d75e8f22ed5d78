/* A copy's verdict in words. */
#include "ssdtop/history/copy.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>

#define SOME_BYTES 1e6

void copy_describe(char text[COPY_TEXT_SIZE], const struct copy_verdict *copy, bool is_brief)
{
	static const char *const limits[][2] = {
		[LIMIT_SOURCE] = { "the source, ", "" },
		[LIMIT_DESTINATION] = { "the destination, ", "" },
		[LIMIT_LINK] = { "the link of ", "" },
		[LIMIT_CACHE] = { "", "'s full cache" },
		[LIMIT_HEAT] = { "heat in ", "" },
	};
	size_t size = COPY_TEXT_SIZE;
	bool is_long = !is_brief;

	*text = '\0';
	if (!copy->is_copying)
		return;
	if (copy->unwritten_bytes >= SOME_BYTES)
		text_append(text, size, "%s %sin RAM", format_capacity(copy->unwritten_bytes).text,
			    is_long || !copy->limit ? "still unwritten " : "");
	else if (!isnan(copy->unwritten_bytes))
		text_append(text, size, "Nothing is left unwritten in RAM");
	if (*text && copy->left_s > 0)
		text_append(text, size, is_long ? ", on the drive in about %s" : ", ~%s to write",
			    format_time_left(copy->left_s).text);
	if (copy->limit)
		text_append(text, size, "%sLikely limit: %s%s%s", *text ? ". " : "",
			    limits[copy->limit][0], copy->device, limits[copy->limit][1]);
}
