/* A mnemonic is an opcode and its modifiers, with dots between them: "LDG.E.128". */
#ifndef TRACES_MNEMONIC_H
#define TRACES_MNEMONIC_H

#include <stdbool.h>

/* `words` has one or more choices with spaces between them: "LDG STG". A choice must match whole parts of the mnemonic,
 * and may span several: "STRONG.GPU". */
bool mnemonic_starts_with(const char *mnemonic, const char *words);
bool mnemonic_has_modifier(const char *mnemonic, const char *words);

/* What one lane moves in a load, a store or an atomic. */
unsigned mnemonic_access_bytes(const char *mnemonic);

#endif
