/* Quick handlers against the general ones, and MUFU against the C library. These need no CUDA. */
#include "common/text.h"
#include "frontend/emulate/machine/decode.h"
#include "frontend/emulate/machine/isa/reals.h"
#include "frontend/emulate/machine/modifiers.h"
#include "tests/support/test.h"

#include <stdio.h>

enum { TRIALS = 1500, USED_ROWS = 10 };

static struct machine_warp warps[2];

static void decode_line(const char *line, struct machine_program *program)
{
    struct error error;
    char *text = text_format("/*0000*/ %s ;", line);
    *program = (struct machine_program){.target_sm = 90};
    CU_ASSERT_FATAL(sass_parse_listing(text, NULL, SASS_INSTRUCTION_BYTES, 90, &program->listing, &error) &&
                    sass_code_build("test", &program->listing, NULL, &program->code, &error) &&
                    decode_program(program, &error));
    free(text);
}

static void release(struct machine_program *program)
{
    free(program->ops);
    sass_code_free(&program->code);
    sass_listing_free(&program->listing);
}

static uint32_t draw(uint64_t *state)
{
    return (uint32_t)mix_bits(++*state);
}

/* Each kind of trial favours one kind of edge: small counts, ordinary BF16, few bits set, or floats near underflow. */
static uint32_t draw_word(uint64_t *state, unsigned kind)
{
    uint32_t bits = draw(state), other = draw(state);
    switch (kind % 6) {
    case 0:
        return bits % 70;
    case 1:
        return (bits & 0x8fff8fff) + 0x38003800;
    case 2:
        return bits & other & draw(state);
    case 3:
        return bits | other | draw(state);
    case 4:
        return other % 2 ? bits & 0x80800001 : (bits & SIGN_BIT) + 0x3f800000 - other % 3;
    default:
        return bits;
    }
}

static unsigned count_differences(const struct machine_op *quick, const struct machine_op *general)
{
    unsigned differences = 0;
    uint64_t state = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        for (unsigned row = 0; row < USED_ROWS; row++) {
            FOR_ALL_LANES
            warps[0].rows[VECTOR_ROW + row].u[lane] = draw_word(&state, trial);
            warps[0].rows[UNIFORM_ROW + row] = broadcast(draw_word(&state, trial));
        }
        warps[0].predicates[0] = draw(&state);
        warps[0].predicates[SASS_PT] = ALL_LANES;
        memcpy(warps[1].predicates, warps[0].predicates, sizeof warps[0].predicates);
        memcpy(&warps[1].rows[UNIFORM_ROW], &warps[0].rows[UNIFORM_ROW], USED_ROWS * sizeof(union lanes));
        memcpy(&warps[1].rows[VECTOR_ROW], &warps[0].rows[VECTOR_ROW], USED_ROWS * sizeof(union lanes));
        uint32_t mask = trial % 5 ? ALL_LANES : draw(&state) | 1;
        quick->execute(&warps[0], quick, mask);
        general->execute(&warps[1], general, mask);
        for (unsigned row = VECTOR_ROW; row < VECTOR_ROW + USED_ROWS; row++)
            differences += memcmp(warps[0].rows[row].u, warps[1].rows[row].u, sizeof(union lanes)) != 0;
    }
    return differences;
}

TEST(a_quick_handler_gives_the_bits_of_the_general_one)
{
    static const char *const lines[] = {
        "FADD R0, -R0, |R1|",
        "FADD.FTZ R0, R0, -R1",
        "FMUL.FTZ R1, R0, R1",
        "FMUL.RZ R1, R0, R1",
        "FFMA R2, R0, -R1, R2",
        "FFMA.FTZ R0, R0, R1, R2",
        "FFMA.FTZ.RP R0, R0, R1, R2",
        "HADD2 R0, R0, -R1",
        "HMUL2 R0, |R0|.H1_H1, R1.H0_H0",
        "HFMA2 R2, R0, R1, -R2",
        "HADD2.BF16_V2 R1, R0, -R1",
        "HMUL2.BF16_V2 R0, R0, R1",
        "HFMA2.BF16_V2 R2, R0.H0_H0, R1, R2",
        "HADD2.F32 R0, -RZ, R0.H1_H1",
        "HADD2.F32 R0, R1.H0_H0, R0.H0_H0",
        "F2F.F16.F32 R0, -R0",
        "F2F.BF16.F32 R0, R0",
        "F2FP.F16.F32.PACK_AB R0, R0, R1",
        "F2FP.BF16.F32.PACK_AB R1, R0, R1",
        "I2F R0, R0",
        "I2F.U32.RP R0, R0",
        "I2FP.F32.U32 R0, R0",
        "IMAD.WIDE R0, R0, R1, R2",
        "IMAD.WIDE.U32 R2, R0, 0x7fffffff, R2",
        "IMAD.WIDE R2, R3, R1, UR2",
        "IMAD.HI R3, R0, R1, R2",
        "IMAD.HI.U32 R0, R0, R1, RZ",
        "VIMNMX R0, R0, R1, P0",
        "IMNMX.U32 R0, R0, R1, !P0",
        "SHF.L.U32 R0, R0, UR1, RZ",
        "SHF.L.W.U32.HI R0, R0, UR1, R2",
        "SHF.L.U64.HI R2, R0, UR1, R2",
        "SHF.R.S32.HI R2, RZ, UR1, R2",
        "SHF.R.S64 R0, R0, UR1, R2",
        "SHF.R.S64.HI R0, R0, UR1, R2",
        "SHF.R.U64 R0, R0, 0x21, R2",
        "PRMT R0, R0, UR1, R2",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct machine_program program;
        decode_line(lines[i], &program);
        const struct form *form = form_of(program.ops->sass);
        struct machine_op general = *program.ops;
        op_handler **handler = general.rounded ? &general.rounded : &general.execute;
        bool is_quick = form && *handler == form->quick;
        *handler = is_quick ? form->execute : NULL;
        if (!is_quick || count_differences(program.ops, &general)) {
            printf("%s: %s\n", lines[i], is_quick ? "the two differ" : "it has no quick handler");
            CU_FAIL(a quick handler);
        }
        release(&program);
    }
}

static double sine_of_turns(double x)
{
    return 2 * x == rint(2 * x) && isfinite(x) ? 0 : sin(2 * M_PI * remainder(x, 1));
}

static double cosine_of_turns(double x)
{
    return sin(2 * M_PI * (0.25 - fabs(remainder(x, 1))));
}

TEST(special_functions_are_within_a_float_of_the_true_value)
{
    static const struct {
        const char *line;
        double (*reference)(double);
    } functions[] = {{"MUFU.EX2 R1, R0", exp2},          {"MUFU.LG2 R1, R0", log2},
                     {"MUFU.SIN R1, R0", sine_of_turns}, {"MUFU.COS R1, R0", cosine_of_turns},
                     {"MUFU.TANH R1, R0", tanh},         {"MUFU.SQRT R1, R0", sqrt}};
    static const float edges[] = {0, -0.0F, 1, -1, 0.5F, 0.25F, 128, -126, INFINITY, -INFINITY, NAN, 0x1.000002p23F};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct machine_program program;
        decode_line(functions[i].line, &program);
        const union lanes *y = &warps->rows[VECTOR_ROW + 1];
        union lanes *x = &warps->rows[VECTOR_ROW];
        unsigned wrong = 0;
        uint64_t state = 0;
        for (unsigned trial = 0; trial < TRIALS; trial++) {
            FOR_ALL_LANES
            x->u[lane] = trial ? flush_subnormal(draw_word(&state, trial % 2 ? 1 : 5))
                               : bits_of_float(edges[lane % COUNT_OF(edges)]);
            program.ops->execute(warps, program.ops, ALL_LANES);
            FOR_ALL_LANES
            {
                float wanted = float_of_bits(flush_subnormal(bits_of_float((float)functions[i].reference(x->f[lane]))));
                wrong += isnan(wanted) ? y->u[lane] != FLOAT_NAN : nextafterf(y->f[lane], wanted) != wanted;
            }
        }
        CU_ASSERT_EQUAL(wrong, 0);
        release(&program);
    }
}
