#include "internal.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>

static const struct command *const commands[] = {
	&tree_command,    &slots_command,  &check_command,      &label_command, &watch_command,
	&record_command,  &replay_command, &recordings_command, &test_command,  &results_command,
	&compare_command, &report_command, &capture_command
};

static struct {
	bool ascii, binary, help, version;
} common;

static const struct option_spec common_options[] = {
	{ "ascii", .flag = &common.ascii, .help = "draw with ASCII characters only" },
	{ "binary", .flag = &common.binary, .help = "show rates in MiB/s instead of MB/s" },
	{ "help", .flag = &common.help, .help = "show this help" },
	{ "version", .flag = &common.version, .help = "show the version" },
	{ 0 },
};

static void print_help(const struct command *command)
{
	if (command->name) {
		printf("Usage: ssdtop %s [OPTION...]%s%s\n", command->name,
		       command->arguments ? " " : "", command->arguments ? command->arguments : "");
		printf("%s.\n", command->summary);
	} else {
		printf("Usage: ssdtop [OPTION...] %s\n", command->arguments);
		printf("       ssdtop COMMAND [OPTION...] [ARGUMENT...]\n");
		printf("%s.\n\nCommands (each has its own --help):\n", command->summary);
		for (size_t i = 0; i < COUNT_OF(commands); i++)
			printf("  %-12s%s\n", commands[i]->name, commands[i]->summary);
	}
	printf("\nOptions:\n");
	options_print_help(stdout, command->options);
	options_print_help(stdout, common_options);
	if (command->print_more_help)
		command->print_more_help(stdout);
}

/* Removes the command's name from `words`. Options may come before it. */
static const struct command *take_command(char **words)
{
	for (bool may_be_value = false; *words && !text_equal(*words, "--"); words++) {
		for (size_t i = 0; i < COUNT_OF(commands); i++) {
			if (!text_equal(*words, commands[i]->name))
				continue;
			for (; *words; words++)
				words[0] = words[1];
			return commands[i];
		}
		if ((*words)[0] != '-' && !may_be_value)
			break;
		may_be_value = (*words)[0] == '-';
	}
	return &screen_command;
}

/* Terminates `words` at "--" and returns what follows, or NULL if there is no "--". */
static char **split_off_command(char **words)
{
	while (*words && !text_equal(*words, "--"))
		words++;
	if (!*words)
		return NULL;
	*words = NULL;
	return words + 1;
}

/* The last of `words` is the one under the cursor. */
static int complete(char **words)
{
	char **last = words;

	while (last[0] && last[1])
		last++;

	const char *current = *last ? *last : "";

	*last = NULL;

	const struct command *command = take_command(words);
	const struct option_spec *tables[] = { command->options, common_options, NULL };

	complete_print(&(struct completion){ commands, COUNT_OF(commands), command, tables, words,
					     current });
	return STATUS_DONE;
}

static int run(char **words)
{
	if (text_equal(words[0], COMPLETE_WORD))
		return complete(words + 1);

	common.help = text_equal(words[0], "help");
	words += common.help;

	const struct command *command = take_command(words);
	const struct option_spec *tables[] = { command->options, common_options, NULL };
	const char *first = !command->name && words[0] && words[0][0] != '-' ? words[0] : NULL;
	struct error err;

	text_set_ascii(strcmp(nl_langinfo(CODESET), "UTF-8") != 0);
	if (command->command_argv)
		*command->command_argv = split_off_command(words);

	int count = options_parse(tables, words, &err);

	/* After a mistyped command, its options and arguments are not what is wrong. */
	if (first && (count != 1 || common.help || common.version) && !screen_takes_word(first))
		return screen_refuse_word(first);
	if (count < 0)
		return command_misused(command, "%s", err.text);
	if (common.help) {
		print_help(command);
		return STATUS_DONE;
	}
	if (common.version) {
		puts("ssdtop " SSDTOP_VERSION);
		return STATUS_DONE;
	}
	if (count < command->min_arguments)
		return command_misused(command, "%s needs %s", command->name, command->arguments);
	if (count > command->max_arguments)
		return command_misused(command, "unexpected word '%s'",
				       words[command->max_arguments]);
	text_set_ascii(common.ascii || text_is_ascii());
	units_set_binary_rates(common.binary);
	return command->run(count, words);
}

int main(int argc, char **argv)
{
	/* The character set only: numbers and messages are the same in every locale. */
	setlocale(LC_CTYPE, "");

	int status = run(argc > 0 ? argv + 1 : argv);

	if ((fflush(stdout) != 0 || ferror(stdout)) && status == STATUS_DONE && errno != EPIPE) {
		struct error err;

		error_set(&err, -errno, "cannot write the output: %s", strerror(errno));
		return command_failed(&err);
	}
	return status;
}
