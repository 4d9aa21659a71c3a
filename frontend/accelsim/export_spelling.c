#include "frontend/accelsim/export_spelling.h"

#include "common/target.h"
#include "common/text.h"
#include "traces/opcode_table.h"

#include <string.h>

enum { MAX_EXPORTED_SOURCES = 4, MAX_MNEMONIC_BYTES = 96, NEWEST_ACCELSIM_SM = 86 };

uint32_t exported_target(uint32_t target_sm)
{
    return target_is_known(target_sm) ? target_of(target_sm)->accelsim_sm : NEWEST_ACCELSIM_SM;
}

static void append_registers(struct spelling *spelling, const struct register_range *ranges, unsigned count,
                             unsigned limit)
{
    char names[32] = "";
    unsigned listed = 0;
    for (unsigned i = 0; i < count && listed < limit; i++) {
        if (ranges[i].file == REGISTERS_VECTOR) {
            text_append(names, sizeof names, " R%u", ranges[i].first);
            listed++;
        }
    }
    text_append(spelling->text, sizeof spelling->text, "%u%s", listed, names);
}

struct spelling spell_instruction(const struct instruction *instruction, const char *mnemonic)
{
    static const struct opcode_info unknown = {.flags = OPCODE_EXPORT_LOSES_TIMING, .exported_as = "MOV"};
    const struct opcode_info *info = opcode_info_of(mnemonic);
    bool is_one_word = !mnemonic[strcspn(mnemonic, " \t\r\n")];
    if (info->flags & OPCODE_UNTIMED || !is_one_word)
        info = &unknown;
    char written[MAX_MNEMONIC_BYTES] = "";
    text_append(written, sizeof written, "%s%s", info->exported_as ? info->exported_as : mnemonic,
                info->flags & OPCODE_EXPORT_KEEPS_MODIFIERS ? strchrnul(mnemonic, '.') : "");
    struct spelling spelling = {opcode_of(written), info->flags & OPCODE_EXPORT_LOSES_TIMING, ""};
    append_registers(&spelling, instruction->destinations, instruction->destination_count, 1);
    text_append(spelling.text, sizeof spelling.text, " %s ", written);
    append_registers(&spelling, instruction->sources, instruction->source_count, MAX_EXPORTED_SOURCES);
    return spelling;
}
