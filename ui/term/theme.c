#include "internal.h"

#define DEFAULT (-1)
#define CUBE_FIRST 16 /* of the 256 colours: 6 levels each of red, green and blue; then greys */
#define CUBE_LAST 231
#define WHITE CUBE_LAST
#define LIGHT_GREY 250
#define HIGHLIGHT_GREY 237

/* The terminal keeps its own background, so every colour is a mid-tone that reads on both black
 * and white. Blue against orange also holds for the common kinds of colour blindness. */
struct color_choice {
	short color_256, color_8;
	attr_t attributes;
	attr_t mono_attributes; /* without colour */
	short background_256;   /* 0: none. With 8 colours, `mono_attributes` are used instead. */
};

static const struct color_choice choices[STYLE_COUNT] = {
	[STYLE_TEXT] = { DEFAULT, DEFAULT, A_NORMAL, A_NORMAL, 0 },
	[STYLE_STRONG] = { DEFAULT, DEFAULT, A_BOLD, A_BOLD, 0 },
	[STYLE_DIM] = { 244, DEFAULT, A_NORMAL, A_NORMAL, 0 },
	[STYLE_BORDER] = { 60, COLOR_BLUE, A_NORMAL, A_NORMAL, 0 },
	[STYLE_BORDER_DRIVES] = { 65, COLOR_GREEN, A_NORMAL, A_NORMAL, 0 },
	[STYLE_BORDER_THROUGHPUT] = { 67, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	[STYLE_BORDER_LATENCY] = { 97, COLOR_MAGENTA, A_NORMAL, A_NORMAL, 0 },
	[STYLE_BORDER_PROCESSES] = { 137, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	[STYLE_KEY] = { 32, COLOR_CYAN, A_BOLD, A_BOLD, 0 },
	[STYLE_BADGE] = { 231, DEFAULT, A_BOLD, A_REVERSE | A_BOLD, 25 },
	[STYLE_SELECTED] = { 231, DEFAULT, A_BOLD, A_REVERSE, 24 },
	[STYLE_CPU] = { 35, COLOR_GREEN, A_BOLD, A_BOLD, 0 },
	[STYLE_CHIPSET] = { 99, COLOR_MAGENTA, A_BOLD, A_BOLD, 0 },
	[STYLE_GOOD] = { 35, COLOR_GREEN, A_NORMAL, A_NORMAL, 0 },
	[STYLE_WARNING] = { 172, COLOR_YELLOW, A_BOLD, A_BOLD, 0 },
	[STYLE_FAULT] = { 196, COLOR_RED, A_BOLD, A_BOLD, 0 },
	[STYLE_TRIM] = { 170, COLOR_MAGENTA, A_BOLD, A_BOLD, 0 },
	[STYLE_SHADE] = { 96, COLOR_MAGENTA, A_NORMAL, A_NORMAL, 0 },
	[STYLE_CURSOR] = { DEFAULT, DEFAULT, A_BOLD, A_BOLD, 0 },
	[STYLE_READ] = { 33, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	[STYLE_WRITE] = { 166, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	[STYLE_QUEUE] = { 36, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	[STYLE_HEAT_GRADIENT] = { 33, COLOR_CYAN, A_BOLD, A_NORMAL, 0 },
	{ 37, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 178, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 208, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	[STYLE_LOAD_METER] = { 35, COLOR_GREEN, A_NORMAL, A_NORMAL, 0 },
	{ 35, COLOR_GREEN, A_NORMAL, A_NORMAL, 0 },
	{ 71, COLOR_GREEN, A_NORMAL, A_NORMAL, 0 },
	{ 107, COLOR_GREEN, A_NORMAL, A_NORMAL, 0 },
	{ 143, COLOR_GREEN, A_NORMAL, A_NORMAL, 0 },
	{ 179, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 209, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 196, COLOR_RED, A_NORMAL, A_NORMAL, 0 },
	[STYLE_BUSY_METER] = { 36, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 37, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 38, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 39, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 33, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 69, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 105, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 135, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	[STYLE_READ_METER] = { 25, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 26, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 26, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 32, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 33, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 33, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 39, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	{ 39, COLOR_CYAN, A_NORMAL, A_NORMAL, 0 },
	[STYLE_WRITE_METER] = { 130, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 166, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 166, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 202, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 208, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 208, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 214, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
	{ 214, COLOR_YELLOW, A_NORMAL, A_NORMAL, 0 },
};

/* Styles of one colour share a pair, as a terminal with 8 colours has only 64. Returns 0 if none
 * is left. */
static short pair_of(short foreground, short background, short *pair_count)
{
	for (short pair = 1; pair <= *pair_count; pair++) {
		short pair_foreground, pair_background;

		if (pair_content(pair, &pair_foreground, &pair_background) == OK &&
		    pair_foreground == foreground && pair_background == background)
			return pair;
	}
	if (init_pair((short)(*pair_count + 1), foreground, background) != OK)
		return 0;
	return ++*pair_count;
}

static short lighter(short color)
{
	if (color < CUBE_FIRST || color > CUBE_LAST)
		return color == DEFAULT ? WHITE : LIGHT_GREY;

	int levels = color - CUBE_FIRST;

	for (int unit = 1; unit <= 36; unit *= 6)
		color = (short)(color + (levels / unit % 6 < 5 ? unit : 0));
	return color;
}

/* The bar is dark on any terminal, so what is on it is made lighter. 0 if there is no pair. */
static short highlight_pair(const struct color_choice *choice, bool has_256_colors,
			    short *pair_count)
{
	if (has_256_colors)
		return pair_of(lighter(choice->color_256), HIGHLIGHT_GREY, pair_count);

	bool is_plain = choice->color_8 == DEFAULT || choice->color_8 == COLOR_BLUE;

	return pair_of(is_plain ? COLOR_WHITE : choice->color_8, COLOR_BLUE, pair_count);
}

void theme_start(bool color, struct term_attr attrs[CELL_STYLE_COUNT])
{
	short pair_count = 0;

	color = color && has_colors() && start_color() == OK && use_default_colors() == OK;

	/* Direct-colour terminals report millions of colours, and read these indexes as RGB. */
	bool has_256_colors = color && COLORS >= 256 && COLORS < 1 << 16;

	for (int style = 0; style < STYLE_COUNT; style++) {
		const struct color_choice *choice = &choices[style];
		short pair = 0, background = choice->background_256;

		if (color && (has_256_colors || !background))
			pair = pair_of(has_256_colors ? choice->color_256 : choice->color_8,
				       background ? background : DEFAULT, &pair_count);
		attrs[style] =
			(struct term_attr){ pair ? choice->attributes : choice->mono_attributes,
					    pair };
		pair = color ? highlight_pair(choice, has_256_colors, &pair_count) : 0;
		attrs[STYLE_HIGHLIGHT + style] =
			(struct term_attr){ !pair            ? choice->mono_attributes | A_REVERSE
					    : has_256_colors ? choice->attributes
							     : A_BOLD,
					    pair };
	}
}
