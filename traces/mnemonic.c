#include "traces/mnemonic.h"

#include "common/array.h"

#include <string.h>

bool mnemonic_starts_with(const char *mnemonic, const char *words)
{
    for (const char *word = words; *word; word += *word == ' ') {
        const char *end = strchrnul(word, ' ');
        size_t length = (size_t)(end - word);
        if (*word == *mnemonic && !strncmp(mnemonic, word, length) && (mnemonic[length] == '.' || !mnemonic[length]))
            return true;
        word = end;
    }
    return false;
}

bool mnemonic_has_modifier(const char *mnemonic, const char *words)
{
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        if (mnemonic_starts_with(dot + 1, words))
            return true;
    return false;
}

unsigned mnemonic_access_bytes(const char *mnemonic)
{
    static const struct {
        const char *modifiers;
        unsigned bytes;
    } sizes[] = {
        {"128 F32x4 F16x8 BF16x8 4", 16}, /* 4 and 2 count the matrices of LDSM and STSM */
        {"64 S64 U64 F64 F32x2 F16x4 BF16x4 2", 8},
        {"U16 S16", 2},
        {"U8 S8", 1},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (mnemonic_has_modifier(mnemonic, sizes[i].modifiers))
            return sizes[i].bytes;
    return 4;
}
