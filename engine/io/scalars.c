#include "engine/io/scalars.h"

static const struct {
    brine_scalar type;
    const char *aliases[3];
} known[] = {
    {{"char", 1, BRINE_SIGNED}, {"int8", "signed_char", "vtktypeint8"}},
    {{"uchar", 1, BRINE_UNSIGNED}, {"uint8", "unsigned_char", "vtktypeuint8"}},
    {{"short", 2, BRINE_SIGNED}, {"int16", "vtktypeint16"}},
    {{"ushort", 2, BRINE_UNSIGNED}, {"uint16", "unsigned_short", "vtktypeuint16"}},
    {{"int", 4, BRINE_SIGNED}, {"int32", "vtktypeint32", "vtkIdType"}},
    {{"uint", 4, BRINE_UNSIGNED}, {"uint32", "unsigned_int", "vtktypeuint32"}},
    {{"long", 8, BRINE_SIGNED}, {"int64", "vtktypeint64"}},
    {{"ulong", 8, BRINE_UNSIGNED}, {"uint64", "unsigned_long", "vtktypeuint64"}},
    {{"float", 4, BRINE_REAL}, {"float32"}},
    {{"double", 8, BRINE_REAL}, {"float64"}},
};

bool brine_scalar_named(brine_text name, const brine_scalar **type, brine_error *error) {
    for (size_t i = 0; i < BRINE_COUNT_OF(known); i++) {
        bool found = brine_text_is(name, known[i].type.name);
        for (size_t k = 0; k < 3 && known[i].aliases[k]; k++)
            found |= brine_text_is(name, known[i].aliases[k]);
        *type = &known[i].type;
        if (found)
            return true;
    }
    return brine_fail(error, "unknown type '%.*s'", brine_text_excerpt(name), name.start);
}

const brine_scalar *brine_scalar_of(const char *name) {
    const brine_scalar *type = NULL;
    brine_scalar_named(brine_text_of(name), &type, NULL);
    return type;
}

brine_attribute_type brine_scalar_storage(const brine_scalar *type) {
    return type->form != BRINE_REAL ? BRINE_ATTRIBUTE_INTEGER
           : type->size == 4        ? BRINE_ATTRIBUTE_FLOAT
                                    : BRINE_ATTRIBUTE_DOUBLE;
}

static double decode(const brine_scalar *type, uint64_t bits) {
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    if (type->form == BRINE_REAL)
        return type->size == 8 ? wide.real : narrow.real;
    uint64_t sign = (uint64_t)1 << (8 * type->size - 1) % 64;
    return type->form == BRINE_SIGNED && bits & sign ? -(double)(~bits & (sign - 1)) - 1
                                                     : (double)bits;
}

bool brine_take_scalar(brine_text *rest, brine_encoding encoding, const brine_scalar *type,
                       double *value, brine_error *error) {
    brine_text word;
    if (encoding == BRINE_AS_TEXT ? !brine_text_word(rest, &word)
                                  : (size_t)(rest->end - rest->start) < type->size)
        return brine_fail(error, "the file is truncated");
    if (encoding == BRINE_AS_TEXT)
        return (brine_text_number(word, value) &&
                (type->form == BRINE_REAL || *value == floor(*value))) ||
               brine_fail(error, "'%.*s' is not a number of type %s", brine_text_excerpt(word),
                          word.start, type->name);
    uint64_t bits = 0;
    for (size_t i = 0; i < type->size; i++)
        bits |= (uint64_t)(unsigned char)*rest->start++
                << 8 * (encoding == BRINE_BIG_ENDIAN ? type->size - 1 - i : i);
    *value = decode(type, bits);
    return true;
}

bool brine_take_count(brine_text *rest, size_t *count, brine_error *error) {
    brine_text word;
    double number = 0;
    if (!brine_text_word(rest, &word))
        return brine_fail(error, "a count is missing");
    if (!brine_text_number(word, &number) || !(number >= 0 && number < 1e18) ||
        number != floor(number))
        return brine_fail(error, "'%.*s' is not a count", brine_text_excerpt(word), word.start);
    *count = (size_t)number;
    return true;
}

bool brine_check_room(brine_text rest, size_t rows, size_t columns, const char *what,
                      brine_error *error) {
    return (double)rows * (double)(columns + !columns) <= (double)(rest.end - rest.start) ||
           brine_fail(error, "the file is truncated: it is too short for %zu %s", rows, what);
}
