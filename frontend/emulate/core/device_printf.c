#include "frontend/emulate/core/device_printf.h"

#include "frontend/emulate/core/context.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_HELD_BYTES = 1 << 20, MAX_CONVERSION_BYTES = 64, MAX_WIDTH_DIGITS = 5 };

struct argument_list {
    uint64_t address, used_bytes, count;
};

const char *device_string(uint64_t address)
{
    uint64_t bytes_left = 0;
    const char *text = (const char *)machine_resolve(core.machine, address, &bytes_left);
    return text && memchr(text, '\0', bytes_left) ? text : NULL;
}

/* Each argument lies at a multiple of its size. One that the call left out reads as 0. */
static uint64_t take(struct argument_list *arguments, unsigned bytes)
{
    uint64_t value = 0, bytes_left = 0, offset = round_up(arguments->used_bytes, bytes);
    const uint8_t *data = machine_resolve(core.machine, arguments->address + offset, &bytes_left);
    if (data && bytes_left >= bytes)
        memcpy(&value, data, bytes);
    arguments->used_bytes = offset + bytes;
    arguments->count++;
    return value;
}

/* Copies a width or a precision, which may be an argument. */
static const char *copy_number(const char *at, char **conversion, struct argument_list *arguments)
{
    if (*at == '*') {
        *conversion += sprintf(*conversion, "%d", (int16_t)take(arguments, sizeof(int)));
        return at + 1;
    }
    size_t length = min_u64(strspn(at, "0123456789"), MAX_WIDTH_DIGITS);
    *conversion = mempcpy(*conversion, at, length);
    return at + length;
}

/* `conversion` holds all but the size and the type, and `end` is its end. */
static bool print_value(const char *conversion, char *end, const char *size, char type, struct argument_list *arguments,
                        struct error *error)
{
    bool is_long = strchr("lzjt", *size) && type != 'c';
    if (strchr("diouxXc", type)) {
        sprintf(end, "%.*s%c", is_long ? 2 : (int)min_u64(strspn(size, "h"), 2), is_long ? "ll" : size, type);
        if (is_long)
            fprintf(device_output(), conversion, take(arguments, sizeof(long long)));
        else
            fprintf(device_output(), conversion, (int)take(arguments, sizeof(int)));
        return true;
    }
    sprintf(end, "%c", type);
    uint64_t bits = take(arguments, sizeof bits);
    double real;
    memcpy(&real, &bits, sizeof real);
    if (type == 's' && bits && !device_string(bits))
        return fail(error, "printf's %%s got 0x%" PRIx64 ", where no string lies", bits);
    if (type == 's')
        fprintf(device_output(), conversion, bits ? device_string(bits) : "(null)");
    else if (type == 'p')
        fprintf(device_output(), conversion, as_pointer(bits));
    else
        fprintf(device_output(), conversion, real);
    return true;
}

/* Returns where the format goes on, or NULL. What is not a conversion is printed as it stands. */
static const char *convert(const char *percent, struct argument_list *arguments, struct error *error)
{
    static const char flags[] = "-+ #0";
    char conversion[MAX_CONVERSION_BYTES];
    size_t flag_count = min_u64(strspn(percent + 1, flags), sizeof flags);
    char *end = mempcpy(conversion, percent, 1 + flag_count);
    const char *at = copy_number(percent + 1 + flag_count, &end, arguments);
    if (*at == '.') {
        char *point = end;
        *end++ = '.';
        at = copy_number(at + 1, &end, arguments);
        end = end > point + 1 && point[1] == '-' ? point : end;
    }
    const char *size = at;
    at += strspn(at, "hlzjt");
    if (*at && strchr("diouxXcspeEfFgGaA", *at))
        return print_value(conversion, end, size, *at, arguments, error) ? at + 1 : NULL;
    fputc('%', device_output());
    return percent + 1 + (percent[1] == '%');
}

bool device_printf(uint64_t format, uint64_t arguments, uint64_t *result, struct error *error)
{
    struct argument_list list = {.address = arguments};
    const char *at = device_string(format);
    if (!at)
        return fail(error, "printf's format is at 0x%" PRIx64 ", where no string lies", format);
    while (at && *at) {
        size_t plain = strcspn(at, "%");
        fwrite(at, 1, plain, device_output());
        at = at[plain] ? convert(at + plain, &list, error) : at + plain;
    }
    if (ftell(device_output()) > MAX_HELD_BYTES)
        device_output_flush();
    *result = list.count;
    return at;
}
