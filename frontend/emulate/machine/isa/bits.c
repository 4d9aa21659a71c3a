/* Moves, logic, shifts, bit fields and predicates. */
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"

enum { SHIFT_LEFT, SHIFT_RIGHT };
enum { PICK_BY_NIBBLES, PICK_F4E, PICK_B4E, PICK_RC8, PICK_ECL, PICK_ECR, PICK_RC16 };

HANDLER(move)
{
    const union lanes *a = source_at(warp, op, 0);
    SET_RESULT(warp, op, mask, a->u[lane]);
}

HANDLER(select_value)
{
    const union lanes *a = source_at(warp, op, 0), *b = source_at(warp, op, 1);
    uint32_t takes_a = read_condition(warp, op, 0);
    SET_RESULT(warp, op, mask, choose(has_lane(takes_a, lane), a->u[lane], b->u[lane]));
}

INLINE uint32_t pick_bits(uint32_t chooser, uint32_t if_set, uint32_t if_clear)
{
    return if_clear ^ (chooser & (if_set ^ if_clear));
}

/* Each bit of the result is bit 4a + 2b + c of the table. */
INLINE uint32_t look_up_bits(uint32_t table, uint32_t a, uint32_t b, uint32_t c)
{
#define ENTRY(index) (0 - (table >> (index)&1))
    return pick_bits(a, pick_bits(b, pick_bits(c, ENTRY(7), ENTRY(6)), pick_bits(c, ENTRY(5), ENTRY(4))),
                     pick_bits(b, pick_bits(c, ENTRY(3), ENTRY(2)), pick_bits(c, ENTRY(1), ENTRY(0))));
}

/* The most frequent tables have loops of their own. */
HANDLER(logic)
{
    enum { A = 0xf0, B = 0xcc, C = 0xaa };
    const union lanes *a = integers_at(warp, op, 0), *b = integers_at(warp, op, 1), *c = integers_at(warp, op, 2);
    uint32_t table = op->sources[3].immediate[1];
    union lanes *d = result_at(warp, op, mask);
    if (table == (A & B))
        FOR_EACH_LANE_ALONE
            d->u[lane] = a->u[lane] & b->u[lane];
    else if (table == (A | B))
        FOR_EACH_LANE_ALONE
            d->u[lane] = a->u[lane] | b->u[lane];
    else if (table == (A ^ B))
        FOR_EACH_LANE_ALONE
            d->u[lane] = a->u[lane] ^ b->u[lane];
    else if (table == (A ^ B ^ C))
        FOR_EACH_LANE_ALONE
            d->u[lane] = a->u[lane] ^ b->u[lane] ^ c->u[lane];
    else
        FOR_EACH_LANE_ALONE
            d->u[lane] = look_up_bits(table, a->u[lane], b->u[lane], c->u[lane]);
    if (op->predicate_results[0] != SINK_PREDICATE) {
        uint32_t nonzero = 0, other = read_condition(warp, op, 0);
        FOR_ALL_LANES
            nonzero |= lane_bit_if(d->u[lane] != 0, lane);
        write_predicate(warp, op, 0, mask, op->flags & FLAG_PAND ? nonzero & other : nonzero | other);
    }
    keep_result(warp, op, mask, 1);
}

INLINE uint32_t read_condition_or_sign(const struct machine_warp *warp, const struct machine_op *op, unsigned index)
{
    if (!op->conditions[index].is_sign)
        return read_condition(warp, op, index);
    uint32_t negative = 0;
    FOR_ALL_LANES
        negative |= lane_bit_if(warp->rows[op->conditions[index].row].s[lane] < 0, lane);
    return negative;
}

HANDLER(predicate_logic)
{
    uint32_t a = read_condition_or_sign(warp, op, 0), b = read_condition_or_sign(warp, op, 1),
             c = read_condition_or_sign(warp, op, 2);
    write_predicates(warp, op, mask, look_up_bits(op->sources[0].immediate[1], a, b, c),
                     look_up_bits(op->sources[1].immediate[1], a, b, c));
}

/* A funnel shift's result is 32 bits of the words fill:fill:high:low:0:0, starting at this bit. */
INLINE uint32_t funnel_start(const struct machine_op *op, uint32_t count)
{
    uint32_t width = type_bits(op->types[0]), wanted = count & (op->flags & FLAG_W ? width - 1 : UINT32_MAX);
    uint32_t by = wanted < width ? wanted : width, flip = op->variant == SHIFT_LEFT ? UINT32_MAX : 0;
    return (op->flags & FLAG_HI ? 96 : 64) + ((by ^ flip) - flip);
}

INLINE uint32_t funnel_signs(const struct machine_op *op)
{
    return op->variant == SHIFT_RIGHT && !type_is_unsigned(op->types[0]) ? UINT32_MAX : 0;
}

/* Shifts the pair high:low and keeps one half. */
HANDLER(funnel_shift)
{
    const union lanes *low = source_at(warp, op, 0), *count = source_at(warp, op, 1), *high = source_at(warp, op, 2);
    union lanes starts;
    FOR_ALL_LANES
        starts.u[lane] = funnel_start(op, count->u[lane]);
    uint32_t signs = funnel_signs(op);
    union lanes *d = result_at(warp, op, mask);
    FOR_EACH_LANE_ALONE {
        int32_t word = starts.s[lane] >> 5;
        uint32_t within = starts.u[lane] % 32, fill = (uint32_t)(high->s[lane] >> 31) & signs;
        uint32_t lower = choose(word > 3, fill, choose(word == 3, high->u[lane], choose(word == 2, low->u[lane], 0)));
        uint32_t upper = choose(word > 2, fill, choose(word == 2, high->u[lane], choose(word == 1, low->u[lane], 0)));
        d->u[lane] = lower >> within | upper << 1 << (31 - within);
    }
    keep_result(warp, op, mask, 1);
}

/* With one count for all lanes. */
HANDLER(funnel_shift_alike)
{
    const union lanes *zero = &warp->rows[ZERO_ROW], *high = source_at(warp, op, 2);
    union lanes *fill = &warp->rows[SPARE_ROW + 3];
    uint32_t start = funnel_start(op, read_first_lane(warp, op, 1)), within = start % 32, signs = funnel_signs(op);
    if (start >= 96)
        FOR_EACH_LANE_ALONE
            fill->u[lane] = (uint32_t)(high->s[lane] >> 31) & signs;
    const union lanes *words[] = {zero, zero, source_at(warp, op, 0), high, fill, fill, fill};
    const union lanes *lower = words[start / 32], *upper = words[start / 32 + 1];
    SET_RESULT(warp, op, mask, lower->u[lane] >> within | upper->u[lane] << 1 << (31 - within));
}

static bool has_uniform_second(const struct machine_op *op)
{
    return source_is_uniform(&op->sources[1]);
}

HANDLER(permute_bytes)
{
    /* What each mode's four selectors mean, as nibbles. From the PTX manual's table. */
    static const uint16_t modes[][4] = {
        [PICK_F4E] = {0x3210, 0x4321, 0x5432, 0x6543}, [PICK_B4E] = {0x5670, 0x6701, 0x7012, 0x0123},
        [PICK_RC8] = {0x0000, 0x1111, 0x2222, 0x3333}, [PICK_ECL] = {0x3210, 0x3211, 0x3222, 0x3333},
        [PICK_ECR] = {0x0000, 0x1110, 0x2210, 0x3210}, [PICK_RC16] = {0x1010, 0x3232, 0x1010, 0x3232},
    };
    union lanes low = read_bits(warp, op, 0), selectors = read_bits(warp, op, 1), high = read_bits(warp, op, 2),
                d = {0};
    if (op->variant != PICK_BY_NIBBLES)
        FOR_ALL_LANES
            selectors.u[lane] = modes[op->variant][selectors.u[lane] % 4];
    for (unsigned place = 0; place < 4; place++) {
        FOR_ALL_LANES {
            uint32_t nibble = selectors.u[lane] >> 4 * place;
            uint32_t byte = (nibble & 4 ? high.u[lane] : low.u[lane]) >> 8 * (nibble & 3) & 0xff;
            d.u[lane] |= (nibble & 8 ? (byte >> 7) * 0xff : byte) << 8 * place;
        }
    }
    write_result(warp, op, mask, &d);
}

/* With one selector for all lanes. A byte is moved to the top, and then down to its place, or all the way if its sign
 * is to fill that. */
HANDLER(permute_alike)
{
    const union lanes *words[] = {source_at(warp, op, 0), source_at(warp, op, 2)}, *from[4];
    uint32_t selector = read_first_lane(warp, op, 1), up[4], down[4];
    for (unsigned place = 0; place < 4; place++) {
        uint32_t nibble = selector >> 4 * place;
        from[place] = words[nibble >> 2 & 1];
        up[place] = 24 - 8 * (nibble & 3);
        down[place] = nibble & 8 ? 31 : 24 - 8 * place;
    }
#define PICKED(place) ((uint32_t)((int32_t)(from[place]->u[lane] << up[place]) >> down[place]) & 0xffU << 8 * (place))
    SET_RESULT(warp, op, mask, PICKED(0) | PICKED(1) | PICKED(2) | PICKED(3));
}

INLINE uint32_t field_count(const struct machine_op *op, uint32_t count)
{
    return op->flags & FLAG_W ? count % 32 : count;
}

HANDLER(make_mask)
{
    union lanes first = read_bits(warp, op, 0), count = read_bits(warp, op, 1);
    FOR_ALL_LANES {
        uint32_t shift = field_count(op, first.u[lane]);
        first.u[lane] = shift < 32 ? low_bits(field_count(op, count.u[lane])) << shift : 0;
    }
    write_result(warp, op, mask, &first);
}

HANDLER(extend)
{
    union lanes a = read_bits(warp, op, 0), count = read_bits(warp, op, 1);
    FOR_ALL_LANES {
        uint32_t kept = low_bits(field_count(op, count.u[lane]));
        uint32_t sign = op->types[0] == TYPE_U32 ? 0 : kept ^ kept >> 1;
        a.u[lane] = ((a.u[lane] & kept) ^ sign) - sign;
    }
    write_result(warp, op, mask, &a);
}

HANDLER(count_ones)
{
    union lanes a = read_integers(warp, op, 0);
    FOR_ALL_LANES
        a.u[lane] = count_bits(a.u[lane]);
    write_result(warp, op, mask, &a);
}

HANDLER(find_leading_one)
{
    union lanes a = read_integers(warp, op, 0);
    uint32_t found = 0;
    FOR_ALL_LANES {
        uint32_t bits = op->types[0] != TYPE_U32 && a.s[lane] < 0 ? ~a.u[lane] : a.u[lane];
        found |= lane_bit_if(bits != 0, lane);
        a.s[lane] = bits == 0 ? -1 : op->flags & FLAG_SH ? __builtin_clz(bits) : 31 - __builtin_clz(bits);
    }
    write_result(warp, op, mask, &a);
    write_predicate(warp, op, 0, mask, found);
}

HANDLER(reverse_bits)
{
    union lanes a = read_bits(warp, op, 0);
    FOR_ALL_LANES {
        uint32_t bits = __builtin_bswap32(a.u[lane]);
        bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
        bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
        a.u[lane] = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    }
    write_result(warp, op, mask, &a);
}

/* The variant is the byte. The sources are PR, the word to merge into, and the bits to change. */
HANDLER(pack_predicates)
{
    union lanes d = read_bits(warp, op, 1), chosen = read_bits(warp, op, 2), packed = {0};
    const uint32_t *predicates = &warp->predicates[op->is_uniform_result ? UNIFORM_PREDICATES : 0];
    unsigned shift = 8 * op->variant;
    for (unsigned i = 0; i < SASS_PT; i++)
        FOR_ALL_LANES
            packed.u[lane] |= (uint32_t)has_lane(predicates[i], lane) << i;
    FOR_ALL_LANES
        d.u[lane] = pick_bits((chosen.u[lane] & 0xff) << shift, packed.u[lane] << shift, d.u[lane]);
    write_result(warp, op, mask, &d);
}

/* The variant is the first predicate. */
HANDLER(unpack_predicates)
{
    union lanes a = read_bits(warp, op, 0), chosen = op->source_count > 1 ? read_bits(warp, op, 1) : broadcast(0xff);
    unsigned shift = op->sources[0].selector ? 8 * (op->sources[0].selector - SELECT_B0) : 0;
    for (unsigned i = 0; i < SASS_PT; i++) {
        uint32_t values = 0, written = 0;
        FOR_ALL_LANES {
            values |= lane_bit_if(a.u[lane] >> (shift + i) & 1, lane);
            written |= lane_bit_if(chosen.u[lane] >> i & 1, lane);
        }
        uint32_t *predicate = &warp->predicates[op->variant + i];
        *predicate = pick_bits(op->variant ? written : written & mask, values, *predicate);
    }
}

/* A second source would choose bytes. */
static bool has_one_source(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    return op->source_count == 1;
}

#define SHIFT_MODIFIERS "W HI U32 S32 U64 S64"

const struct form BIT_FORMS[] = {
    {"MOV UMOV RPCMOV", NULL, move, "32", .prepare = has_one_source},
    {"SEL USEL", NULL, select_value},
    {"LOP3 ULOP3", NULL, logic, "LUT PAND"},
    {"PLOP3 UPLOP3", NULL, predicate_logic, "LUT"},
    {"SHF USHF", "L", funnel_shift, SHIFT_MODIFIERS, SHIFT_LEFT, .quick = funnel_shift_alike, has_uniform_second},
    {"SHF USHF", "R", funnel_shift, SHIFT_MODIFIERS, SHIFT_RIGHT, .quick = funnel_shift_alike, has_uniform_second},
    {"PRMT UPRMT", NULL, permute_bytes, NULL, PICK_BY_NIBBLES, .quick = permute_alike, has_uniform_second},
    {"PRMT", "F4E", permute_bytes, NULL, PICK_F4E},
    {"PRMT", "B4E", permute_bytes, NULL, PICK_B4E},
    {"PRMT", "RC8", permute_bytes, NULL, PICK_RC8},
    {"PRMT", "ECL", permute_bytes, NULL, PICK_ECL},
    {"PRMT", "ECR", permute_bytes, NULL, PICK_ECR},
    {"PRMT", "RC16", permute_bytes, NULL, PICK_RC16},
    {"BMSK UBMSK", NULL, make_mask, "W"},
    {"SGXT USGXT", NULL, extend, "W U32"},
    {"POPC UPOPC", NULL, count_ones},
    {"FLO UFLO", NULL, find_leading_one, "U32 SH"},
    {"BREV UBREV", NULL, reverse_bits},
    {"P2R UP2UR", NULL, pack_predicates, "B0", 0},
    {"P2R UP2UR", "B1", pack_predicates, NULL, 1},
    {"P2R UP2UR", "B2", pack_predicates, NULL, 2},
    {"P2R UP2UR", "B3", pack_predicates, NULL, 3},
    {"R2P", NULL, unpack_predicates, NULL, 0},
    {"UR2UP", NULL, unpack_predicates, NULL, UNIFORM_PREDICATES},
    {0},
};
