/* Loading configs: the built-in ones against their data sheets, and users' files. */
#include "archs/card.h"
#include "archs/stock.h"
#include "archs/values.h"
#include "common/numbers.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>

static struct arch load(const char *name)
{
    struct arch arch;
    struct error error;
    if (!arch_load(name, &arch, &error))
        CU_assertImplementation(CU_FALSE, __LINE__, error.message, __FILE__, "", CU_TRUE);
    return arch;
}

TEST(peak_rates_match_the_data_sheets)
{
    static const struct {
        const char *name;
        double fp32_tflops, fp16_tensor_tflops;
    } sheets[] = {{"t4", 8.1, 65},       {"rtx2080ti", 13.4, 53.8}, {"a100", 19.5, 312}, {"a40", 37.4, 149.7},
                  {"rtx3090", 35.6, 71}, {"l4", 30.3, 121},         {"l40s", 91.6, 362}, {"rtx4090", 82.6, 165.2}};
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        struct arch arch = load(sheets[i].name);
        double tflops_per_lane = 2e-12 * arch.sm.count * arch.sm.clock_hz;
        CU_ASSERT_DOUBLE_EQUAL(tflops_per_lane * arch.pipes.fp32.lanes / sheets[i].fp32_tflops, 1, 0.01);
        CU_ASSERT_DOUBLE_EQUAL(tflops_per_lane * arch.tensor.fp16_fp32_sum / sheets[i].fp16_tensor_tflops, 1, 0.015);
    }
}

TEST(peak_rates_without_tensor_cores_match_the_data_sheets)
{
    static const struct {
        const char *name;
        double fp32_tflops, fp64_tflops;
    } sheets[] = {{"gtx480", 1.345, 0.168},  {"c2050", 1.03, 0.515},      {"gt630", 0.311, 0.0259},
                  {"k20c", 3.52, 1.17},      {"k40", 4.29, 1.43},         {"gtx980", 4.98, 0.156},
                  {"m40", 6.84, 0.214},      {"gtx1080ti", 11.34, 0.354}, {"titan-xp", 12.15, 0.38},
                  {"v100-pcie", 14.1, 7.07}, {"v100-sxm2", 15.7, 7.8}};
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        struct arch arch = load(sheets[i].name);
        double tflops_per_lane = 2e-12 * arch.sm.count * arch.sm.clock_hz;
        CU_ASSERT_DOUBLE_EQUAL(tflops_per_lane * arch.pipes.fp32.lanes / sheets[i].fp32_tflops, 1, 0.01);
        CU_ASSERT_DOUBLE_EQUAL(tflops_per_lane * arch.pipes.fp64.lanes / sheets[i].fp64_tflops, 1, 0.01);
    }
}

TEST(every_generation_names_a_card_of_its_own)
{
    static const char *const generations[] = {"Fermi",  "Kepler", "Maxwell", "Pascal", "Volta",
                                              "Turing", "Ampere", "Ada",     "Hopper"};
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        struct arch arch = load(generations[i]);
        CU_ASSERT_STRING_EQUAL(arch.generation, generations[i]);
    }
}

TEST(short_forms_resolve_to_a_card)
{
    static const char *const pairs[][2] = {{"H100", "h100-sxm"},
                                           {"Hopper", "h100-sxm"},
                                           {"A100", "a100-sxm-80gb"},
                                           {"NVIDIA A100-SXM4-40GB", "a100-sxm-40gb"},
                                           {"NVIDIA H100 80GB HBM3", "h100-sxm"},
                                           {"NVIDIA GeForce RTX 4090", "rtx4090"},
                                           {"Tesla T4", "t4"},
                                           {"Tesla V100-SXM2-16GB", "v100-sxm2"},
                                           {"TITAN X (Pascal)", "titanx-pascal"},
                                           {"h100_pcie", "h100-pcie"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct arch arch = load(pairs[i][0]);
        CU_ASSERT_STRING_EQUAL(arch.name, pairs[i][1]);
    }
}

TEST(every_value_of_every_card_survives_printing)
{
    struct card_list list = {0};
    struct error error;
    CU_ASSERT(card_list_load("all", &list, &error));
    CU_ASSERT(list.cards.count >= 34);
    for (size_t c = 0; c < list.cards.count; c++) {
        const struct arch *arch = &list.cards.items[c].arch;
        struct arch copy = {0};
        for (const struct parameter *row = parameters; row < parameters + parameter_count; row++) {
            struct value_text printed = parameter_format(row, arch), again;
            CU_ASSERT(parameter_parse(row, printed.text, &copy, &error));
            again = parameter_format(row, &copy);
            CU_ASSERT_STRING_EQUAL(again.text, printed.text);
        }
        CU_ASSERT_EQUAL(copy.dram.size_bytes, arch->dram.size_bytes);
        CU_ASSERT(!c || list.cards.items[c - 1].arch.target_sm <= arch->target_sm);
    }
    card_list_free(&list);
}

TEST(a_file_overrides_its_bases_and_is_named_after_itself)
{
    scratch_file("parent.cfg", "base = \"a100\";\nname = \"parent\";\nsm = { count = 54; clock = \"1 GHz\"; };\n");
    struct card card = {0};
    struct error error;
    CU_ASSERT_FATAL(
        card_load(scratch_file("child.cfg", "sm.count = 27; # halved # twice\nbase = \"parent.cfg\";"), &card, &error));
    CU_ASSERT_STRING_EQUAL(card.arch.name, "child");
    CU_ASSERT_STRING_EQUAL(card.arch.title, "child");
    CU_ASSERT_STRING_EQUAL(card_trust(&card), "what-if");
    CU_ASSERT_EQUAL(card.arch.sm.count, 27);
    CU_ASSERT_EQUAL(card.arch.sm.clock_hz, 1e9);
    CU_ASSERT_EQUAL(card.arch.l2.cache.size_bytes, 40 * MIB);
    const struct origin *origin = &card.origins[parameter_find("sm.count", &error) - parameters];
    CU_ASSERT_STRING_EQUAL(origin->comment, "halved # twice");
    CU_ASSERT_PTR_NOT_NULL(strstr(origin->place, "child.cfg:1"));
    card_free(&card);
}

TEST(what_libconfig_would_misread_is_read_right)
{
    struct arch arch = load(scratch_file("traps.cfg", "\xef\xbb\xbf"
                                                      "# lone CR\rbase\u00a0= \"h100\";\r\n"
                                                      "title = \"a # b /* c\";\r\n"
                                                      "dram = { size = 85899345920; efficiency = 1; };\r\n"
                                                      "l2 = { size = 0x80000000; latency = 300; ways = 8.0; }; # end"));
    CU_ASSERT_STRING_EQUAL(arch.title, "a # b /* c");
    CU_ASSERT_EQUAL(arch.dram.size_bytes, 80 * GIB);
    CU_ASSERT_EQUAL(arch.dram.efficiency, 1);
    CU_ASSERT_EQUAL(arch.l2.cache.size_bytes, 2 * GIB);
    CU_ASSERT_EQUAL(arch.l2.cache.ways, 8);
    CU_ASSERT(arch.l2.cache.latency.cycles == 300 && arch.l2.cache.latency.ns == 0);
}

TEST(bad_files_are_refused_with_their_line)
{
    static const char *const cases[][2] = {
        {"l2 = { szie = \"1 MiB\"; };", "bad.cfg:2: unknown key 'l2.szie'; did you mean l2.size?"},
        {"l2 = { sise = \"1 MiB\"; };", "did you mean l2.size?"},
        {"sm = { count = 0; };", "bad.cfg:2: sm.count is 0, which is out of range"},
        {"sm = { count = 4294967297; };", "sm.count is 4294967297, which is out of range"},
        {"sm = { count = 1.9; };", "give a whole number"},
        {"sm = { count = [1, 2]; };", "give a whole number"},
        {"sm = { clock = 1980; };", "give a frequency"},
        {"l2 = { latency = \"-5 ns + 400\"; };", "out of range"},
        {"l2.size \"1 MiB\";", "bad.cfg:2: quotes stand where no value can"},
        {"l2 = { ways = 4, \"size\" = 1; };", "bad.cfg:2: quotes stand where no value can"},
        {"\n/* never closed\nsm = { count = 1; };", "bad.cfg:3: this comment is never closed"},
        {"title = \u201cmine\u201d;", "bad.cfg:2: a character that is not ASCII"},
        {"@include \"/\"", "bad.cfg:2: @include is not supported"},
        {"l2 = { size = 50MiB; };", "bad.cfg:2: syntax error"},
        {"l2 = { ways = 8; };\nl2.ways = 4;", "bad.cfg:3: l2.ways is also on line 2"},
        {"l1 = { size = \"1 KiB\"; ways = 16; };", "bad.cfg:2: l1.size is 1 KiB, less than one set (2 KiB)"},
        {"l2 = { slices = 7; };", "bad.cfg:2: l2.slices (7) cannot be split evenly"},
        {"shared = { carveouts = [\"8 KiB\", \"8 KiB\"]; };", "do not rise"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        struct arch arch;
        struct error error = {""};
        snprintf(text, sizeof text, "base = \"h100\";\n%s\n", cases[i][0]);
        bool is_refused =
            !arch_load(scratch_file("bad.cfg", text), &arch, &error) && strstr(error.message, cases[i][1]);
        CU_assertImplementation(is_refused, __LINE__, cases[i][1], __FILE__, "", CU_FALSE);
    }
}

TEST(a_circle_of_bases_and_a_missing_key_are_refused)
{
    struct arch arch;
    struct error error;
    scratch_file("a.cfg", "base = \"./b.cfg\";");
    CU_ASSERT_FALSE(arch_load(scratch_file("b.cfg", "base = \"./a.cfg\";"), &arch, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "a.cfg:1: the bases go round in a circle"));
    CU_ASSERT_FALSE(arch_load(scratch_file("alone.cfg", "generation = \"mine\";"), &arch, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "alone.cfg gives no target"));
}
