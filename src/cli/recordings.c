#include "internal.h"

#include "ssdtop/catalog/catalog.h"

#include <unistd.h>

/* The cache is saved this often, so that Ctrl-C loses little. */
#define READ_STEP_S 2

static bool as_json;

static const struct option_spec options[] = {
	{ "json", .flag = &as_json, .help = "print JSON" },
	{ 0 },
};

static void read_all(struct catalog *catalog)
{
	catalog_read_more(catalog, READ_STEP_S);
	if (catalog->unread_count && isatty(STDERR_FILENO))
		fprintf(stderr, "ssdtop: reading %zu more; the next listing will be quick\n",
			catalog->unread_count);
	while (catalog->unread_count)
		catalog_read_more(catalog, READ_STEP_S);
}

static int run(int argument_count, char **arguments)
{
	struct error err;
	struct catalog *catalog = catalog_open(&err);

	(void)argument_count;
	(void)arguments;
	if (!catalog)
		return command_failed(&err);
	signals_ignore_failed_writes();
	read_all(catalog);
	if (as_json)
		json_print_indented(stdout, catalog_to_json(catalog));
	else
		catalog_print_text(stdout, catalog);
	fflush(stdout);
	if (catalog->record_failure.code)
		command_warn(catalog->record_failure.text);
	catalog_free(catalog);
	return STATUS_DONE;
}

const struct command recordings_command = {
	.name = "recordings",
	.summary = "List the recordings, each with its game and its verdict",
	.options = options,
	.run = run,
};
