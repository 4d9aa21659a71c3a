#include "frontend/accelsim/export_spelling.h"

#include "common/array.h"
#include "common/text.h"

#include <string.h>

enum { MAX_EXPORTED_SOURCES = 4, MAX_MNEMONIC_BYTES = 96 };

/* Names have a space on each side. */
static const struct stand_in {
    const char *name;
    bool keeps_modifiers, loses_timing;
    const char *replaced;
} stand_ins[] = {
    {"IADD3", false, false, " VIADD "},
    {"IMNMX", false, false, " VIMNMX VIMNMX3 VIADDMNMX "},
    {"HMNMX2", false, false, " VHMNMX "},
    {"RED", true, false, " REDG "},
    {"VOTE", false, false, " ELECT "},
    {"UMOV", false, false, " ULEPC UCGABAR_GET UCGABAR_SET "},
    {"NOP", false, false, " CGAERRBAR ENDCOLLECTIVE FENCE USETSHMSZ PREEXIT ACQBULK "},
    {"STS.128", false, true, " STSM "},
    {"HMMA.16816.F32", false, true, " QMMA HGMMA IGMMA QGMMA BGMMA "},
    {"MOV", false, true, " TEX TEXS TLD TLDS TLD4 TLD4S TXD TXQ TMML "}, /* Accel-Sim wants their addresses */
    {"NOP", false, true,
     " WARPGROUP WARPGROUPSET SYNCS ARRIVES STAS REDAS UTMALDG UTMASTG UTMAREDG UTMAPF UTMACCTL UTMACMDFLUSH UBLKCP"
     " UBLKRED UBLKPF UCGABAR_ARV UCGABAR_WAIT USETMAXREG "},
};

uint32_t exported_target(uint32_t target_sm)
{
    static const uint32_t targets[] = {86, 80, 75, 70, 61, 60};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (target_sm >= targets[i])
            return target_sm == 90 ? 80 : targets[i]; /* of the tables, the A100's is nearest to Hopper */
    return target_sm >= 50 ? 60 : 35;
}

static const struct stand_in *find_stand_in(const char *mnemonic)
{
    static const struct stand_in for_unknown = {"MOV", false, true, ""};
    char word[MAX_MNEMONIC_BYTES] = "";
    text_append(word, sizeof word, " %.*s ", (int)strcspn(mnemonic, "."), mnemonic);
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (strstr(stand_ins[i].replaced, word))
            return &stand_ins[i];
    bool is_one_word = !mnemonic[strcspn(mnemonic, " \t\r\n")];
    return is_one_word && opcode_of(mnemonic).is_known ? NULL : &for_unknown;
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
    const struct stand_in *stand_in = find_stand_in(mnemonic);
    char written[MAX_MNEMONIC_BYTES] = "";
    text_append(written, sizeof written, "%s%s", stand_in ? stand_in->name : mnemonic,
                stand_in && stand_in->keeps_modifiers ? strchrnul(mnemonic, '.') : "");
    struct spelling spelling = {opcode_of(written), stand_in && stand_in->loses_timing, ""};
    append_registers(&spelling, instruction->destinations, instruction->destination_count, 1);
    text_append(spelling.text, sizeof spelling.text, " %s ", written);
    append_registers(&spelling, instruction->sources, instruction->source_count, MAX_EXPORTED_SOURCES);
    return spelling;
}
