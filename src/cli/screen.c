#include "internal.h"

#include "ssdtop/codec/tree_json.h"
#include "ssdtop/document/format.h"
#include "ssdtop/monitor/sampler.h"
#include "ssdtop/monitor/selection.h"
#include "ssdtop/store/store.h"
#include "ssdtop/ui/screen.h"

#include <errno.h>
#include <string.h>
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

/* With every loop device, as one is shown when it is named. It records no hardware change, so the
 * screen can still report it. */
static struct machine *discover_all(void)
{
	struct machine *machine = discover_machine(&(struct discovery_options){ .all = true });

	store_apply_labels(machine);
	return machine;
}

static bool is_unknown_command(const char *word, const struct error *err)
{
	return err->code == -ENOENT && !strchr(word, '/') && !tree_path;
}

bool screen_takes_word(const char *word)
{
	struct machine *machine = discover_all();
	struct error err;
	bool is_taken =
		selection_find_device(machine, true, word, &err) || !is_unknown_command(word, &err);

	machine_free(machine);
	return is_taken;
}

int screen_refuse_word(const char *word)
{
	return command_misused(&screen_command, "unknown command, drive or folder '%s'", word);
}

static int show_device(const char *word)
{
	struct machine *local = settings.machine ? NULL : discover_all();
	const struct machine *machine = settings.machine ?: local;
	struct error err;
	const char *device = selection_find_device(machine, local != NULL, word, &err);

	if (!device) {
		machine_free(local);
		return is_unknown_command(word, &err) ? screen_refuse_word(word)
						      : command_failed(&err);
	}

	struct arena *arena = arena_new();
	struct name_list drives = stack_drives(arena, machine, device);
	const char **named = arena_alloc(arena, (drives.count + 1) * sizeof(*named));

	for (size_t i = 0; i < drives.count; i++)
		named[i] = arena_strdup(arena, drives.names[i]);
	settings.device = arena_strdup(arena, device);
	settings.monitor.discovery.named = named;
	machine_free(local);

	int status = show();

	arena_free(arena);
	return status;
}

static int run(int argument_count, char **arguments)
{
	struct machine *saved = NULL;
	struct error err;

	if (tree_path && !(saved = tree_read_json(tree_path, NULL, &err)))
		return command_failed(&err);
	settings.machine = saved;
	settings.monitor.discovery.uses_store = true;
	settings.monitor.discovery.reads_space = true;
	settings.no_color |= command_color_is_forbidden();

	int status = argument_count ? show_device(arguments[0]) : show();

	machine_free(saved);
	return status;
}

static void print_more_help(FILE *out)
{
	fputs("\nThe screen follows the busiest drive, unless one is named: by its name, a /dev\n"
	      "path, a label, or a file or folder on it. A folder named like a command needs\n"
	      "a path: ./test.\n",
	      out);
}

const struct command screen_command = {
	.arguments = "[DRIVE | FOLDER]",
	.summary = "Shows which slot each drive is in, watches it work, and tests it",
	.max_arguments = 1,
	.options = options,
	.print_more_help = print_more_help,
	.run = run,
};
