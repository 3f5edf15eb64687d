#include "engine/io/asset/fbx_records.h"

#include "engine/base/error.h"

#include <ctype.h>
#include <zlib.h>

enum {
    DEEPEST = 32,
    MOST_DEFLATION = 1032 /* zlib shrinks nothing by more */
};

static void *allocate(brine_fbx_document *self, size_t count, size_t size) {
    void *memory = brine_arena_allocate(&self->arena, count + 1, size);
    if (!memory)
        brine_fail_memory(self->error);
    return memory;
}

/* ---- The binary form ---- */

static bool take(brine_fbx_document *self, brine_text *rest, double size, brine_text *bytes) {
    if (size > (double)(rest->end - rest->start))
        return brine_fail(self->error,
                          "the file is truncated or damaged: a record runs past its end");
    *bytes = (brine_text){rest->start, rest->start + (size_t)size};
    rest->start = bytes->end;
    return true;
}

static bool take_numbers(brine_fbx_document *self, brine_text *rest, char type, size_t count,
                         double *numbers) {
    brine_text bytes = {0};
    if (!take(self, rest, (double)(count * brine_number_size(type)), &bytes))
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = brine_number_at((brine_numbers){bytes.start, count, type}, i);
    return true;
}

/* An array has its count, whether it is deflated, and its size. */
static bool take_array(brine_fbx_document *self, brine_text *rest, char type,
                       brine_fbx_value *value) {
    double head[3];
    if (!take_numbers(self, rest, 'I', 3, head) || !take(self, rest, head[2], &value->text))
        return false;
    value->array = (brine_numbers){head[1] != 0 ? NULL : value->text.start, (size_t)head[0], type};
    return head[0] * (double)brine_number_size(type) <=
               head[2] * (head[1] != 0 ? MOST_DEFLATION : 1) ||
           brine_fail(self->error, "the file is damaged: an array is shorter than its count");
}

static bool take_value(brine_fbx_document *self, brine_text *rest, brine_fbx_value *value) {
    static const char letters[] = "BCYILFDbcilfd", types[] = "BBhiqfdBBiqfd";
    brine_text letter = brine_text_of("");
    if (!take(self, rest, 1, &letter))
        return false;
    if (*letter.start == 'S' || *letter.start == 'R')
        return take_numbers(self, rest, 'I', 1, &value->number) &&
               take(self, rest, value->number, &value->text);
    const char *known = *letter.start ? strchr(letters, *letter.start) : NULL;
    if (!known)
        return brine_fail(self->error, "the file is damaged: a value is of no known type");
    if (islower(*known))
        return take_array(self, rest, types[known - letters], value);
    if (!take_numbers(self, rest, types[known - letters], 1, &value->number))
        return false;
    value->id = (int64_t)brine_clamp(value->number, -0x1p62, 0x1p62);
    if (*known == 'L')
        memcpy(&value->id, letter.end, sizeof value->id);
    return true;
}

/* A record has the offset of its end, the count and size of its values, and its name. One of zeros
 * ends a list. */
static bool take_records(brine_fbx_document *self, const char *file, brine_text rest,
                         brine_fbx_record **link, int depth) {
    while (rest.start < rest.end || !depth) {
        double head[3], length = 0;
        brine_text body = {0}, values = {0};
        if (!take_numbers(self, &rest, self->version >= 7500 ? 'Q' : 'I', 3, head))
            return false;
        if (head[0] == 0)
            return true;
        if (head[0] < (double)(rest.start - file) || head[1] > head[2] || depth == DEEPEST)
            return brine_fail(self->error, "the file is damaged at byte %td", rest.start - file);
        brine_fbx_record *record = *link = allocate(self, 0, sizeof *record);
        bool ok = record && take(self, &rest, head[0] - (double)(rest.start - file), &body) &&
                  take_numbers(self, &body, 'B', 1, &length) &&
                  take(self, &body, length, &record->name) && take(self, &body, head[2], &values) &&
                  (record->values = allocate(self, (size_t)head[1], sizeof *record->values));
        while (ok && (double)record->value_count < head[1])
            ok = take_value(self, &values, &record->values[record->value_count++]);
        if (!ok || !take_records(self, file, body, &record->first, depth + 1))
            return false;
        link = &record->next;
    }
    return true;
}

/* ---- The text form: name: value, value { records }, where an array is *count { a: numbers } ----
 */

typedef struct scanner {
    brine_fbx_document *document;
    brine_text rest;
    size_t line;
} scanner;

/* The next character that is not a blank, a comma or in a comment; 0 at the end. */
static char peek(scanner *self) {
    bool is_comment = false;
    for (; self->rest.start < self->rest.end; self->rest.start++) {
        char next = *self->rest.start;
        self->line += next == '\n';
        is_comment = next == ';' || (is_comment && next != '\n' && next != '\r');
        if (!is_comment && !strchr(" \t\r\n,", next))
            return next;
    }
    return 0;
}

static brine_text word_ahead(scanner *self) {
    bool is_quoted = peek(self) == '"';
    brine_text word = {self->rest.start + is_quoted, self->rest.start + is_quoted};
    while (word.end < self->rest.end &&
           !(is_quoted ? *word.end == '"' : !!strchr(" \t\r\n,;:{}", *word.end)))
        word.end++;
    return word;
}

static bool is_at_value(scanner *self) {
    brine_text word = word_ahead(self);
    return peek(self) == '"' ||
           (!brine_text_is_empty(word) && (word.end == self->rest.end || *word.end != ':'));
}

static brine_fbx_value scan_value(scanner *self) {
    brine_fbx_value value = {.text = word_ahead(self)};
    bool is_quoted = peek(self) == '"';
    self->rest.start = value.text.end + (is_quoted && value.text.end < self->rest.end);
    if (!is_quoted && brine_text_number(value.text, &value.number))
        value.id = strtoll(value.text.start, NULL, 10);
    return value;
}

static bool skip(scanner *self, char mark) {
    if (peek(self) != mark)
        return peek(self) ? brine_fail(self->document->error,
                                       "line %zu: expected '%c', as an FBX file would have",
                                       self->line, mark)
                          : brine_fail(self->document->error,
                                       "the file is truncated: it stops within a record");
    self->rest.start++;
    return true;
}

static bool scan_array(scanner *self, brine_fbx_value *value) {
    BRINE_ARRAY(double) numbers = {0};
    bool ok = skip(self, '{') && (peek(self) == '}' || (skip(self, 'a') && skip(self, ':')));
    while (ok && is_at_value(self))
        ok = BRINE_PUSH(numbers, scan_value(self).number) ||
             brine_fail_memory(self->document->error);
    double *kept = ok ? allocate(self->document, numbers.count, sizeof *kept) : NULL;
    for (size_t i = 0; kept && i < numbers.count; i++)
        kept[i] = numbers.items[i];
    value->array = (brine_numbers){kept, numbers.count, 'd'};
    free(numbers.items);
    return kept && skip(self, '}');
}

static bool scan_values(scanner *self, brine_fbx_record *record) {
    for (scanner ahead = *self; is_at_value(&ahead); scan_value(&ahead))
        record->value_count++;
    bool is_array = peek(self) == '*';
    if (!(record->values = allocate(self->document, record->value_count, sizeof *record->values)))
        return false;
    for (size_t i = 0; i < record->value_count; i++)
        record->values[i] = scan_value(self);
    return !is_array || scan_array(self, record->values);
}

static bool scan_records(scanner *self, brine_fbx_record **link, int depth) {
    while (peek(self) && peek(self) != '}') {
        brine_fbx_record *record = *link = allocate(self->document, 0, sizeof *record);
        if (!record)
            return false;
        self->rest.start = (record->name = word_ahead(self)).end;
        if (!skip(self, ':') || !scan_values(self, record))
            return false;
        if (peek(self) == '{' && depth < DEEPEST &&
            !(skip(self, '{') && scan_records(self, &record->first, depth + 1) && skip(self, '}')))
            return false;
        link = &record->next;
    }
    return true;
}

/* ---- Either ---- */

bool brine_fbx_parse_records(brine_fbx_document *self, brine_text content) {
    brine_text rest = content, magic;
    double version = 0;
    if ((self->is_text = !brine_text_starts(content, "Kaydara FBX Binary")))
        return brine_text_open(&rest, self->error) &&
               scan_records(&(scanner){self, rest, 1}, &self->root.first, 0);
    if (!take(self, &rest, 23, &magic) || !take_numbers(self, &rest, 'i', 1, &version))
        return false;
    self->version = (int)version;
    return take_records(self, content.start, rest, &self->root.first, 0);
}

const brine_fbx_record *brine_fbx_child(const brine_fbx_record *record, const char *name) {
    const brine_fbx_record *child = record ? record->first : NULL;
    while (child && !brine_text_is(child->name, name))
        child = child->next;
    return child;
}

brine_fbx_value brine_fbx_value_at(const brine_fbx_record *record, size_t place) {
    brine_fbx_value value =
        record && place < record->value_count ? record->values[place] : (brine_fbx_value){0};
    value.text = value.text.start ? value.text : brine_text_of("");
    return value;
}

bool brine_fbx_array(brine_fbx_document *self, const brine_fbx_record *record, const char *name,
                     brine_numbers *array) {
    const brine_fbx_record *child = brine_fbx_child(record, name);
    brine_fbx_value value = brine_fbx_value_at(child, 0);
    *array = value.array;
    if (array->data || !array->count)
        return true;
    uLongf size = array->count * brine_number_size(array->type), wanted = size;
    Bytef *bytes = allocate(self, size, 1);
    child->values->array.data = array->data = bytes;
    return bytes &&
           ((uncompress(bytes, &size, (const Bytef *)value.text.start,
                        (uLong)(value.text.end - value.text.start)) == Z_OK &&
             size == wanted) ||
            brine_fail(self->error, "the file is damaged: its %s cannot be unpacked", name));
}
