#include "fuzz.h"

#include "private_root.h"

#include "ssdtop/codec/tree_json.h"
#include "ssdtop/document/format.h"
#include "ssdtop/document/outline.h"
#include "ssdtop/store/files.h"
#include "ssdtop/store/output_file.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#define PART_MARK "\n@@"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerInitialize(int *count, char ***words)
{
	(void)count, (void)words;
	REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
	return 0;
}

static struct input input_of(struct arena *arena, const uint8_t *bytes, size_t size)
{
	return (struct input){ bytes, size, memcpy(arena_alloc(arena, size + 1), bytes, size) };
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct arena *arena = arena_new();

	private_root_enter();
	fuzz(arena, input_of(arena, bytes, size));
	private_root_leave();
	arena_free(arena);
	return 0;
}

struct input take_part(struct arena *arena, struct input *rest)
{
	const uint8_t *mark = memmem(rest->bytes, rest->size, PART_MARK, strlen(PART_MARK));
	struct input part =
		input_of(arena, rest->bytes, mark ? (size_t)(mark - rest->bytes) : rest->size);
	size_t taken = part.size + (mark ? strlen(PART_MARK) : 0);

	*rest = (struct input){ rest->bytes + taken, rest->size - taken, rest->text + taken };
	return part;
}

void fail(const char *file, int line, const char *claim)
{
	fprintf(stderr, "%s:%d: untrue: %s\n", file, line, claim);
	abort();
}

void require_same(const char *a, const char *b)
{
	if (text_equal(a, b))
		return;

	size_t same = 0;

	while (a[same] == b[same])
		same++;
	same -= same < 80 ? same : 80;
	fprintf(stderr, "one:   %.200s\nother: %.200s\n", a + same, b + same);
	fail(__FILE__, __LINE__, "the texts are the same");
}

/* By the C library's decoder, as text.h is itself under test. */
void require_clean(const char *text)
{
	mbstate_t state = { 0 };

	while (*text) {
		wchar_t code = (unsigned char)*text;
		size_t length = code < 0x80 ? 1 : mbrtowc(&code, text, strnlen(text, 4), &state);

		if (length > 4 || (code < ' ' && code != '\n') || (code >= 0x7f && code < 0xa0) ||
		    (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069)) {
			fprintf(stderr, "byte %#x, before: %.80s\n", *text & 0xff, text + 1);
			fail(__FILE__, __LINE__, "the text is clean");
		}
		text += length;
	}
}

void require_one_line(const struct error *err)
{
	REQUIRE(err->code < 0 && err->text[0] && !strchr(err->text, '\n'));
	require_clean(err->text);
}

char *printed(struct arena *arena, struct text_stream *stream)
{
	size_t size;
	char *text = text_stream_close(stream, &size), *kept = arena_strdup(arena, text);

	free(text);
	REQUIRE(strlen(kept) == size);
	require_clean(kept);
	return kept;
}

char *printed_json(struct arena *arena, json_object *document)
{
	struct text_stream stream;

	json_print_line(text_stream_open(&stream), document);
	return printed(arena, &stream);
}

const char *format_for(struct input input)
{
	return input.size % 2 ? "html" : "markdown";
}

void print_document(struct arena *arena, struct document *document, const char *format)
{
	struct text_stream stream;

	document_print(text_stream_open(&stream), document, format);
	document_free(document);

	const char *page = printed(arena, &stream);

	if (text_equal(format, "html"))
		REQUIRE(text_starts_with(page, OUTPUT_HTML_START) && !strcasestr(page, "<script"));
	if (text_equal(format, "markdown"))
		REQUIRE(text_starts_with(page, OUTPUT_MARKDOWN_START));
}

static void print_details(struct arena *arena, const struct machine *machine,
			  enum outline_scope scope)
{
	struct outline *outline = outline_new(machine, scope);

	for (size_t i = 0; i < outline->row_count; i++) {
		const struct outline_row *row = &outline->rows[i];

		REQUIRE(row->key && row->place && row->name && row->title && row->link);
		REQUIRE(scope == OUTLINE_SLOTS || row->parent_row < (int)i);
		REQUIRE(row->parent_row < 0 ||
			outline->tree_rows[row->parent_row].parent_row < row->parent_row);
		outline_details(arena, machine, NULL, row);
	}
	outline_free(outline);
}

void print_machine(struct arena *arena, const struct machine *machine, const char *format)
{
	struct text_stream stream;
	struct document *page = document_new(MEDIUM_REPORT, NULL);

	tree_print_text(text_stream_open(&stream), machine);
	findings_print_text(stream.out, machine);
	slots_print_json(stream.out, machine);
	printed(arena, &stream);
	print_details(arena, machine, OUTLINE_DRIVES);
	print_details(arena, machine, OUTLINE_SLOTS);
	document_add_machine(page, machine);
	document_add_slots(page, machine);
	print_document(arena, page, format);
}

struct machine *machine_reopened(struct arena *arena, const struct machine *machine)
{
	struct error err;
	json_object *document =
		json_file_parse(printed_json(arena, tree_to_json(machine, true)), &err);
	struct machine *again = document ? tree_from_json(document, &err) : NULL;

	if (!again)
		fail(__FILE__, __LINE__, err.text);
	json_object_put(document);
	return again;
}

size_t replace_span(uint8_t *bytes, size_t size, size_t max, struct span old, const char *text)
{
	size_t length = strlen(text), new_size = size - (old.end - old.start) + length;

	if (new_size > max)
		return size;
	memmove(bytes + old.start + length, bytes + old.end, size - old.end);
	while (*text)
		bytes[old.start++] = (uint8_t)*text++;
	return new_size;
}
