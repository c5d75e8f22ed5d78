/* A settings file, in which one value is then set. */
#include "fuzz.h"

#include "ssdtop/store/settings.h"

void fuzz(struct arena *arena, struct input input)
{
	const struct settings_entry change = { "sort", "name" };
	struct settings_entry before = { .key = "sort_reversed" };
	struct settings_entry after[] = { { .key = change.key }, { .key = before.key } };
	struct error err;
	const char *edited = settings_edit(arena, input.text, &change, 1, &err);

	if (!edited) {
		require_one_line(&err);
		return;
	}
	settings_parse(input.text, &before, 1);
	settings_parse(edited, after, COUNT_OF(after));
	require_same(after[0].value, change.value);
	require_same(after[1].value, before.value);
	require_same(settings_edit(arena, edited, &change, 1, &err), edited);
}
