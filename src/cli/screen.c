#include "internal.h"

#include "ssdtop/codec/tree_json.h"
#include "ssdtop/document/format.h"
#include "ssdtop/monitor/sampler.h"
#include "ssdtop/ui/screen.h"

#include <unistd.h>

static struct screen_options settings = { .monitor.interval_s = SAMPLER_DEFAULT_INTERVAL_S };
static const char *tree_path;

static const struct option_spec options[] = {
	{ "interval", "S", "time between samples, from 50ms (default 250ms)",
	  .seconds = &settings.monitor.interval_s, .min = SAMPLER_MIN_INTERVAL_S,
	  .max = SAMPLER_MAX_INTERVAL_S },
	{ "all", .flag = &settings.monitor.discovery.all,
	  .help = "show loop, zram and RAM devices too" },
	{ "trace", .flag = &settings.trace,
	  .help = "time every request, for a latency heat map (needs root)" },
	{ "from", "FILE", "show the machine in a capture or a saved tree", .text = &tree_path },
	{ "no-color", .flag = &settings.no_color,
	  .help = "use no colours (NO_COLOR does the same)" },
	{ "no-mouse", .flag = &settings.no_mouse, .help = "leave the mouse to the terminal" },
	{ "no-save", .flag = &settings.no_save, .help = "do not keep the results of tests" },
	{ 0 },
};

static int print_tree(void)
{
	struct machine *discovered =
		settings.machine ? NULL : discover_machine(&settings.monitor.discovery);

	tree_print_text(stdout, settings.machine ?: discovered);
	machine_free(discovered);
	return STATUS_DONE;
}

static int show(void)
{
	struct error err;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return print_tree();
	if (!screen_is_possible(&err)) {
		command_failed(&err);
		return print_tree();
	}
	return screen_run(&settings, &err) < 0 ? command_failed(&err) : STATUS_DONE;
}

static int run(int argument_count, char **arguments)
{
	struct machine *saved = NULL;
	struct error err;

	(void)argument_count;
	(void)arguments;
	if (tree_path && !(saved = tree_read_json(tree_path, NULL, &err)))
		return command_failed(&err);
	settings.machine = saved;
	settings.monitor.discovery.uses_store = true;
	settings.monitor.discovery.reads_space = true;
	settings.no_color |= command_color_is_forbidden();

	int status = show();

	machine_free(saved);
	return status;
}

const struct command screen_command = {
	.summary = "Shows which slot each drive is in, watches it work, and tests it",
	.options = options,
	.run = run,
};
