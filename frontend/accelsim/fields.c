/* Numbers are read by hand: a trace has billions, and strtoull takes several times as long. */
#include "frontend/accelsim/fields.h"

#include <string.h>

static const char *after_spaces(const char *at)
{
    while (*at && (unsigned char)*at <= ' ')
        at++;
    return at;
}

bool skip_field(const char **at)
{
    if (!**at)
        return false;
    *at = after_spaces(*at + field_bytes(*at));
    return true;
}

static unsigned digit_value(char character)
{
    unsigned letter = (unsigned)(character | ' ') - 'a';
    return character >= '0' && character <= '9' ? (unsigned)(character - '0') : letter < 6 ? letter + 10 : 16;
}

static bool take_digits(const char **at, const char *digits, unsigned base, uint64_t *number)
{
    const char *end = digits;
    uint64_t sum = 0;
    for (unsigned digit; (digit = digit_value(*end)) < base; end++)
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    bool has_separator = *end == ',' || *end == ')';
    if (end == digits || (!has_separator && (unsigned char)*end > ' '))
        return false;
    *number = sum;
    *at = after_spaces(end + has_separator);
    return true;
}

bool take_hex(const char **at, uint64_t *number)
{
    bool has_prefix = (*at)[0] == '0' && ((*at)[1] | ' ') == 'x';
    return take_digits(at, *at + (has_prefix ? 2 : 0), 16, number);
}

bool take_decimal(const char **at, uint64_t *number)
{
    bool is_negative = **at == '-';
    if (!take_digits(at, *at + is_negative, 10, number))
        return false;
    *number = is_negative ? -*number : *number;
    return true;
}

bool take_dimensions(const char **at, struct dimensions *size)
{
    const char *next = *at + (**at == '(');
    uint64_t x, y, z;
    if (!take_decimal(&next, &x) || !take_decimal(&next, &y) || !take_decimal(&next, &z) || (x | y | z) > UINT32_MAX)
        return false;
    *size = (struct dimensions){(uint32_t)x, (uint32_t)y, (uint32_t)z};
    *at = next;
    return true;
}

const char *value_of(const char *line, const char *key)
{
    if (strncmp(line, key, strlen(key)) != 0)
        return NULL;
    const char *sign = after_spaces(line + strlen(key));
    return *sign == '=' ? after_spaces(sign + 1) : NULL;
}
