#include "model/profile/call.h"

#include "common/array.h"
#include "common/intern.h"
#include "common/numbers.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

enum { VALUES_BYTES = 160 };

/* How many arrays are open: a field has an item for each argument. */
enum { DEPTH_ARGUMENTS = 1, DEPTH_SIZES, DEPTH_LISTED_SIZES };

enum field { FIELD_OTHER, FIELD_DIMS, FIELD_TYPES, FIELD_STRIDES, FIELD_VALUES, FIELD_COUNT };

struct call_reader {
    void *calls;
    enum field field;
    int depth;
    size_t position;                      /* among the arguments */
    double listed_elements, listed_first; /* the product and the first of a listed tensor's numbers */
    bool has_dims;
    struct call *call; /* being read */
};

struct call_reader *call_reader_create(void)
{
    struct call_reader *reader = calloc(1, sizeof *reader);
    if (reader && (reader->call = calloc(1, sizeof(struct call) + MAX_ARGUMENTS * sizeof(struct argument))))
        return reader;
    free(reader);
    return NULL;
}

void call_reader_free(struct call_reader *reader)
{
    if (!reader)
        return;
    tdestroy(reader->calls, free);
    free(reader->call);
    free(reader);
}

static bool equals(const char *text, size_t bytes, const char *word)
{
    return strlen(word) == bytes && !memcmp(text, word, bytes);
}

static struct argument *current_argument(struct call_reader *reader)
{
    if (reader->position >= MAX_ARGUMENTS)
        return NULL;
    reader->call->count = max_u64(reader->call->count, reader->position + 1);
    return &reader->call->arguments[reader->position];
}

static size_t call_bytes(const struct call *call)
{
    return sizeof *call + call->count * sizeof(struct argument);
}

static int compare_calls(const void *a, const void *b)
{
    size_t of_a = call_bytes(a), of_b = call_bytes(b);
    return of_a == of_b ? memcmp(a, b, of_a) : of_a < of_b ? -1 : 1;
}

static enum element element_named(const char *text, size_t bytes)
{
    static const struct {
        const char *name;
        enum element element;
    } rows[] = {{"float", ELEMENT_FP32},       {"c10::BFloat16", ELEMENT_BF16},
                {"c10::Half", ELEMENT_FP16},   {"double", ELEMENT_FP64},
                {"long int", ELEMENT_INT64},   {"long", ELEMENT_INT64},
                {"long long", ELEMENT_INT64},  {"__int64", ELEMENT_INT64},
                {"int", ELEMENT_INT32},        {"short int", ELEMENT_INT32},
                {"bool", ELEMENT_BYTE},        {"unsigned char", ELEMENT_BYTE},
                {"signed char", ELEMENT_BYTE}, {"c10::complex<float>", ELEMENT_INT64},
                {"TensorList", ELEMENT_LIST}};
    /* Microsoft's compiler spells types with their keyword. */
    size_t skipped = bytes > 7 && !memcmp(text, "struct ", 7) ? 7 : 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (equals(text + skipped, bytes - skipped, rows[i].name))
            return rows[i].element;
    return memmem(text, bytes, "Float8", 6) ? ELEMENT_FP8 : ELEMENT_NONE;
}

/* "[2, 2]", "0.1", "True" or "[True, False]". */
static void take_values(struct argument *argument, const char *text, size_t bytes)
{
    char values[VALUES_BYTES];
    snprintf(values, sizeof values, "%.*s", (int)bytes, text);
    if (argument->rank)
        return;
    for (const char *at = values; *(at += strspn(at, "[], ")) && argument->rank < MAX_RANK; at += strcspn(at, ",]")) {
        double value = *at == 'T' ? 1 : strtod(at, NULL);
        /* Learning rates and the like differ at every step, and would only make calls look unlike. */
        argument->sizes[argument->rank++] = !isfinite(value) ? 0 : value == floor(value) ? value : 0.5;
    }
}

static void take_size(struct call_reader *reader, double size)
{
    struct argument *argument = current_argument(reader);
    if (!argument)
        return;
    if (reader->field == FIELD_STRIDES)
        argument->strides[min_u64(argument->has_strides++, MAX_RANK - 1)] = (float)size;
    else if (argument->rank < MAX_RANK)
        argument->sizes[argument->rank++] = size;
    else
        argument->sizes[MAX_RANK - 1] *= size;
}

void call_reader_key(struct call_reader *reader, const char *text, size_t bytes)
{
    static const char *const names[FIELD_COUNT] = {"", "Input Dims", "Input type", "Input Strides", "Concrete Inputs"};
    reader->field = FIELD_OTHER;
    for (enum field field = 1; field < FIELD_COUNT; field++)
        reader->field = equals(text, bytes, names[field]) ? field : reader->field;
    reader->position = 0;
}

void call_reader_begin_array(struct call_reader *reader)
{
    reader->depth++;
    reader->has_dims |= reader->field == FIELD_DIMS;
    reader->listed_elements = 1;
    reader->listed_first = -1;
}

void call_reader_end_array(struct call_reader *reader)
{
    struct argument *list = reader->depth == DEPTH_LISTED_SIZES && reader->field ? current_argument(reader) : NULL;
    if (list && reader->field == FIELD_DIMS) {
        list->sizes[LIST_ELEMENTS] += reader->listed_elements;
        list->sizes[LIST_TENSORS]++;
        list->sizes[LIST_SLACK] -= reader->listed_elements / fmax(reader->listed_first, 1);
    } else if (list && reader->field == FIELD_STRIDES) {
        list->sizes[LIST_SLACK] += fabs(reader->listed_first);
    }
    reader->position += reader->depth-- == DEPTH_SIZES;
}

void call_reader_number(struct call_reader *reader, const char *text, size_t bytes)
{
    if (reader->field != FIELD_DIMS && reader->field != FIELD_STRIDES)
        return;
    char digits[48] = "";
    memcpy(digits, text, min_u64(bytes, sizeof digits - 1));
    double number = fmax(0, fmin(strtod(digits, NULL), 0x1p62));
    if (reader->depth == DEPTH_SIZES) {
        take_size(reader, number);
    } else if (reader->depth == DEPTH_LISTED_SIZES) {
        reader->listed_elements *= number;
        reader->listed_first = reader->listed_first < 0 ? number : reader->listed_first;
    }
}

void call_reader_string(struct call_reader *reader, const char *text, size_t bytes)
{
    if (reader->depth != DEPTH_ARGUMENTS) {
        call_reader_number(reader, text, bytes); /* a number may be quoted */
        return;
    }
    struct argument *argument = reader->field ? current_argument(reader) : NULL;
    if (argument && reader->field == FIELD_TYPES)
        argument->element = element_named(text, bytes);
    else if (argument && reader->field == FIELD_VALUES)
        take_values(argument, text, bytes);
    reader->position++;
}

bool call_reader_finish(struct call_reader *reader, const struct call **call)
{
    *call = reader->has_dims ? intern(&reader->calls, reader->call, call_bytes(reader->call), compare_calls) : NULL;
    bool is_kept = *call || !reader->has_dims;
    memset(reader->call, 0, call_bytes(reader->call));
    reader->has_dims = false;
    return is_kept;
}
