#include "frontend/profile/call_reader.h"

#include "common/array.h"
#include "common/intern.h"
#include "common/numbers.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

enum { VALUES_BYTES = 160, TYPE_BYTES = 48 };
static const double MAX_NUMBER = 0x1p62;

/* How many arrays are open: a field has an item for each argument. */
enum { DEPTH_ARGUMENTS = 1, DEPTH_SIZES, DEPTH_LISTED_SIZES };

enum field { FIELD_OTHER, FIELD_DIMS, FIELD_TYPES, FIELD_STRIDES, FIELD_VALUES, FIELD_COUNT };

struct call_reader {
    void *calls;
    enum field field;
    int depth;
    size_t position;                                   /* among the arguments */
    size_t numbers;                                    /* read from the innermost array */
    double listed_elements, listed_first, listed_last; /* the product and the ends of a listed tensor's numbers */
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
    /* Each compiler has its own spelling of the integer types. */
    static const char *const names[] = {
        [ELEMENT_NONE] = ",None,Device,String,GenericList,Generator,Object,Tuple,GenericDict,",
        [ELEMENT_FP64] = ",double,",
        [ELEMENT_FP32] = ",float,",
        [ELEMENT_FP16] = ",c10::Half,",
        [ELEMENT_BF16] = ",c10::BFloat16,",
        [ELEMENT_FP8] = "",
        [ELEMENT_BOOL] = ",bool,",
        [ELEMENT_UINT8] = ",unsigned char,",
        [ELEMENT_INT8] = ",signed char,",
        [ELEMENT_INT16] = ",short int,short,short unsigned int,unsigned short,",
        [ELEMENT_INT32] = ",int,unsigned int,",
        [ELEMENT_INT64] = ",long int,long,long long,long long int,__int64,long unsigned int,unsigned long,",
        [ELEMENT_COMPLEX32] = ",c10::complex<c10::Half>,c10::complex<struct c10::Half>,",
        [ELEMENT_COMPLEX64] = ",c10::complex<float>,",
        [ELEMENT_COMPLEX128] = ",c10::complex<double>,",
        [ELEMENT_UNKNOWN] = "",
        [ELEMENT_LIST] = ",TensorList,",
        [ELEMENT_VALUES] = ",Scalar,ScalarList,Int,Double,Bool,"};
    if (!bytes)
        return ELEMENT_NONE;
    /* Microsoft's compiler spells types with their keyword. */
    size_t skipped = bytes > 7 && !memcmp(text, "struct ", 7) ? 7 : 0;
    char word[TYPE_BYTES] = ",";
    size_t length = min_u64(bytes - skipped, sizeof word - 3);
    memcpy(word + 1, text + skipped, length);
    word[length + 1] = ',';
    for (enum element element = 0; element < COUNT_OF(names); element++)
        if (strstr(names[element], word))
            return element;
    return strstr(word, "::Float8") ? ELEMENT_FP8 : ELEMENT_UNKNOWN;
}

/* "[2, 2]", "0.1", "True" or "[True, False]". */
static void take_values(struct argument *argument, const char *text, size_t bytes)
{
    if (argument->rank || !bytes)
        return;
    char values[VALUES_BYTES];
    snprintf(values, sizeof values, "%.*s", (int)bytes, text);
    const char *at = values;
    for (; *(at += strspn(at, "[], ")) && argument->rank < MAX_RANK; at += strcspn(at, ",]")) {
        double value = *at == 'T' ? 1 : strtod(at, NULL);
        /* Learning rates and the like differ at every step, and would only make calls look unlike. */
        argument->sizes[argument->rank++] = fabs(value) <= MAX_NUMBER && value == floor(value) ? value : 0.5;
    }
    argument->is_recorded = !*at && bytes < sizeof values;
    bool is_real = strpbrk(values, ".n") || strstr(values, "e-") || strstr(values, "e+");
    argument->value_element = strpbrk(values, "TF") ? ELEMENT_BOOL
                              : strchr(values, 'j') ? ELEMENT_COMPLEX64
                              : is_real             ? ELEMENT_FP32
                                                    : ELEMENT_INT64;
}

static void take_size(struct call_reader *reader, double size)
{
    struct argument *argument = current_argument(reader);
    if (!argument)
        return;
    if (reader->field == FIELD_STRIDES) {
        argument->strides[min_u64(reader->numbers++, MAX_RANK - 1)] = (float)size;
        argument->has_strides = reader->call->has_strides = true;
    } else if (argument->rank < MAX_RANK) {
        argument->sizes[argument->rank++] = size;
    } else {
        argument->sizes[MAX_RANK - 1] = fmin(argument->sizes[MAX_RANK - 1] * size, MAX_NUMBER);
        argument->is_folded = true;
    }
    if (reader->field == FIELD_DIMS && argument->element == ELEMENT_NONE)
        argument->element = ELEMENT_UNKNOWN; /* until its type is read */
}

/* The first releases wrote "Input dims". */
void call_reader_key(struct call_reader *reader, const char *text, size_t bytes)
{
    static const char *const names[FIELD_COUNT] = {"", "Input Dims", "Input type", "Input Strides", "Concrete Inputs"};
    reader->field = FIELD_OTHER;
    for (enum field field = 1; field < FIELD_COUNT; field++)
        if (strlen(names[field]) == bytes && !strncasecmp(text, names[field], bytes))
            reader->field = field;
    reader->position = 0;
}

void call_reader_begin_array(struct call_reader *reader)
{
    reader->depth++;
    reader->has_dims |= reader->field == FIELD_DIMS;
    reader->numbers = 0;
    reader->listed_elements = reader->listed_last = 1;
    reader->listed_first = -1;
}

void call_reader_end_array(struct call_reader *reader)
{
    struct argument *list = reader->depth == DEPTH_LISTED_SIZES && reader->field ? current_argument(reader) : NULL;
    if (list && reader->field == FIELD_DIMS) {
        list->sizes[LIST_ELEMENTS] += reader->listed_elements;
        if (!list->sizes[LIST_TENSORS]++)
            list->sizes[LIST_FIRST_ELEMENTS] = reader->listed_elements;
        list->sizes[LIST_RANK] = fmax(list->sizes[LIST_RANK], (double)reader->numbers);
        list->sizes[LIST_LAST_SIZE] = reader->listed_last;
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
    double number = fmax(0, fmin(strtod(digits, NULL), MAX_NUMBER));
    if (reader->depth == DEPTH_SIZES) {
        take_size(reader, number);
    } else if (reader->depth == DEPTH_LISTED_SIZES) {
        reader->numbers++;
        reader->listed_elements = fmin(reader->listed_elements * number, MAX_NUMBER);
        reader->listed_last = number;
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
    reader->call->has_values |= reader->field == FIELD_VALUES;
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
