#include "tui/state/editor.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "tui/screen/terminal.h"
#include "tui/screen/wrap.h"

struct text editor_text(const struct editor *editor)
{
    return editor->bytes.size ? (struct text){ (const char *)editor->bytes.bytes, editor->bytes.size }
                              : text_of("");
}

bool editor_replace(struct editor *editor, size_t start, struct text text)
{
    struct writer *bytes = &editor->bytes;
    size_t tail = bytes->size - editor->cursor, size = start + text.size + tail;

    if (size > EDITOR_BYTES_MAX || !writer_reserve(bytes, text.size + 1)) {
        writer_rewind(bytes, bytes->size);
        return false;
    }
    memmove(bytes->bytes + start + text.size, bytes->bytes + editor->cursor, tail);
    memcpy(bytes->bytes + start, text.bytes, text.size);
    bytes->bytes[bytes->size = size] = '\0';
    editor->cursor = start + text.size;
    editor->revision++;
    return true;
}

void editor_set(struct editor *editor, struct text text)
{
    editor->cursor = editor->bytes.size;
    editor_replace(editor, 0, text);
}

bool editor_type(struct editor *editor, int character)
{
    char bytes[MB_LEN_MAX];
    size_t size = wcrtomb(bytes, character, &(mbstate_t){ 0 });

    return size <= sizeof bytes && editor_replace(editor, editor->cursor, (struct text){ bytes, size });
}

void editor_free(struct editor *editor)
{
    writer_free(&editor->bytes);
    *editor = (struct editor){ 0 };
}

static size_t character_before(struct text text, size_t offset)
{
    while (offset && is_continuation_byte(text.bytes[--offset]))
        continue;
    return offset;
}

static size_t character_after(struct text text, size_t offset)
{
    while (offset < text.size && is_continuation_byte(text.bytes[++offset]))
        continue;
    return offset;
}

static size_t word_before(struct text text, size_t offset)
{
    while (offset && isspace((unsigned char)text.bytes[offset - 1]))
        offset--;
    while (offset && !isspace((unsigned char)text.bytes[offset - 1]))
        offset--;
    return offset;
}

static size_t line_start(struct text text, size_t offset)
{
    while (offset && text.bytes[offset - 1] != '\n')
        offset--;
    return offset;
}

static size_t line_end(struct text text, size_t offset)
{
    return offset + strcspn(text.bytes + offset, "\n");
}

static size_t line_end_or_past(struct text text, size_t offset)
{
    return text.bytes[offset] == '\n' ? offset + 1 : line_end(text, offset);
}

static const struct {
    int keys[2];
    size_t (*find)(struct text text, size_t offset);
    bool deletes;
} motions[] = {
    { { PRESS_LEFT, CONTROL('B') }, character_before, false },
    { { PRESS_RIGHT, CONTROL('F') }, character_after, false },
    { { PRESS_HOME, CONTROL('A') }, line_start, false },
    { { PRESS_END, CONTROL('E') }, line_end, false },
    { { PRESS_BACKSPACE }, character_before, true },
    { { PRESS_DELETE, CONTROL('D') }, character_after, true },
    { { CONTROL('W') }, word_before, true },
    { { CONTROL('U') }, line_start, true },
    { { CONTROL('K') }, line_end_or_past, true },
};

bool editor_take_key(struct editor *editor, int key)
{
    for (size_t i = 0; i < sizeof motions / sizeof *motions; i++) {
        if (key != motions[i].keys[0] && key != motions[i].keys[1])
            continue;

        size_t from = editor->cursor, to = motions[i].find(editor_text(editor), from);

        editor->cursor = motions[i].deletes && to < from ? from : to;
        if (motions[i].deletes)
            editor_replace(editor, to < from ? to : from, text_of(""));
        return true;
    }
    return false;
}

struct spot editor_spot(const struct editor *editor, size_t offset, int width)
{
    struct text text = editor_text(editor), line = text;
    struct wrap wrap = { text, width, true, false };
    int row = 0;

    while (wrap_next(&wrap, &line) && !wrap.is_done && wrap.rest.bytes <= text.bytes + offset)
        row++;
    return (struct spot){
        row, painted_width((struct text){ line.bytes, offset - (size_t)(line.bytes - text.bytes) }, width)
    };
}

void editor_go_to(struct editor *editor, struct spot spot, int width)
{
    struct text text = editor_text(editor), line = text;
    struct wrap wrap = { text, width, true, false };

    while (wrap_next(&wrap, &line) && spot.row-- > 0)
        continue;

    /* The end of a line that wraps is the start of the next. */
    bool wraps = !wrap.is_done && wrap.rest.bytes == line.bytes + line.size;

    for (struct glyph glyph; line.size; line = text_after(line, glyph.size))
        if ((spot.column -= (int)(glyph = painted_glyph(line)).width) < 0 ||
            (wraps && glyph.size == line.size))
            break;
    editor->cursor = (size_t)(line.bytes - text.bytes);
}
