#include "internal.h"

#include "ssdtop/advice/advice.h"
#include "ssdtop/codec/tree_json.h"
#include "ssdtop/document/format.h"
#include "ssdtop/monitor/discovery.h"
#include "ssdtop/monitor/health.h"

static bool as_json;
static struct discovery_options discovery = {
	.uses_store = true, .complains = true, .rereads_errors = true, .reads_space = true
};

static const struct option_spec options[] = {
	{ "json", .flag = &as_json, .help = "print JSON" },
	{ "all", .flag = &discovery.all, .help = "check loop, zram and RAM devices too" },
	{ 0 },
};

static void print_no_findings(const struct machine *machine)
{
	if (machine->drive_count)
		printf("Nothing to report on %zu drive%s.\n", machine->drive_count,
		       machine->drive_count == 1 ? "" : "s");
	else
		puts("No drives found, so there is nothing to check.");
}

static int run(int argument_count, char **arguments)
{
	struct machine *machine = discover_machine(&discovery);
	struct health *health = health_new(machine);
	struct sample readings = health_wait(health, machine);

	advice_add_health_findings(machine, &readings);
	health_print_skipped(stderr, &readings);

	bool has_warning =
		machine->finding_count && machine->findings[0].severity == SEVERITY_WARNING;

	(void)argument_count, (void)arguments;
	if (as_json)
		findings_print_json(stdout, machine, &readings);
	else
		findings_print_text(stdout, machine);
	if (!as_json && !machine->finding_count)
		print_no_findings(machine);
	health_free(health);
	machine_free(machine);
	return has_warning ? STATUS_WARNING : STATUS_DONE;
}

const struct command check_command = {
	.name = "check",
	.summary = "Say what holds a drive back or threatens it, and what to do",
	.options = options,
	.run = run,
};
