// Per-instruction test vectors. `record` prints what this GPU computes: a hash for each exact row, and samples of each
// approximate one. `check FILE` compares with such a record. `dump` prints every value, to find out what differs.
#include "integer.cuh"
#include "matrix.cuh"
#include "narrow.cuh"
#include "real.cuh"
#include "warp.cuh"

#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <random>
#include <string>
#include <vector>

using Values = std::vector<uint64_t>;

struct Row {
    std::string name;
    Match match;
    Values values;
};

constexpr unsigned EDGES = 24, SAMPLE_STEP = 19;

static const uint64_t WORDS[EDGES] = {0,          1,          2,          5,          31,         32,
                                      33,         63,         64,         0x7f,       0x80,       0xff,
                                      0x7fff,     0x8000,     0xffff,     0x10000,    0x1000001,  0x7fffffff,
                                      0x80000000, 0x80000001, 0x80007fff, 0xffff8000, 0xfffffffe, 0xffffffff};

// Zeros, subnormals, the ends of the normal range, ties, integer limits, infinities and NaNs.
static uint64_t edge_real(unsigned index, int exponent_bits, int fraction_bits)
{
    uint64_t unit = 1ULL << fraction_bits, infinity = ((1ULL << exponent_bits) - 1) * unit;
    uint64_t sign = infinity + unit, one = infinity / 2 & infinity, half_unit = unit / 2;
    uint64_t power_31 = std::min(one + 31 * unit, infinity - unit), power_63 = std::min(one + 63 * unit, infinity - 2);
    const uint64_t edges[EDGES] = {0, sign, 1, sign + unit - 1, unit, unit + 1, one - 1, one, sign + one, one + 1,
        one - unit, one + half_unit, sign + one + unit + unit / 4, one + unit + half_unit, power_31, sign + power_31,
        power_63, one / 2, infinity - 1, sign + infinity - 1, infinity, sign + infinity, infinity + half_unit + 5,
        sign + infinity + 1};
    return edges[index];
}

// Most are close enough to 1 for sums to round and cancel.
static uint64_t random_real(std::mt19937_64 &random, int exponent_bits, int fraction_bits)
{
    uint64_t bits = random() >> (63 - exponent_bits - fraction_bits), mask = (1ULL << exponent_bits) - 1;
    uint64_t exponent = mask / 2 - 6 + random() % 14;
    return random() % 4 ? (bits & ~(mask << fraction_bits)) | exponent << fraction_bits : bits;
}

static std::vector<Inputs> make_inputs()
{
    std::mt19937_64 random;
    std::vector<Inputs> all(THREADS);
    for (unsigned thread = 0; thread < THREADS; thread++) {
        for (unsigned i = 0; i < 3; i++) {
            bool is_edge = thread < EDGES * EDGES;
            unsigned edge = i == 0 ? thread % EDGES : i == 1 ? thread / EDGES % EDGES : random() % EDGES;
            auto real = [&](int exponent_bits, int fraction_bits) {
                return is_edge ? edge_real(edge, exponent_bits, fraction_bits)
                               : random_real(random, exponent_bits, fraction_bits);
            };
            Inputs &in = all[thread];
            in.words[i] = is_edge ? WORDS[edge] : random();
            in.longs[i] = is_edge ? WORDS[edge * 7 % 8 * 23 / 7] << 32 | WORDS[edge] : random();
            in.longs[i] >>= is_edge ? 0 : random() % 3 * 20;
            in.floats[i] = real(8, 23);
            in.doubles[i] = real(11, 52);
            in.halves[i] = real(5, 10);
            in.halves[i] |= random_real(random, 5, 10) << 16;
            in.brains[i] = real(8, 7);
            in.brains[i] |= random_real(random, 8, 7) << 16;
        }
    }
    return all;
}

__global__ void copy_names(Table *table)
{
    if (threadIdx.x < table->row_count)
        for (unsigned i = 0; i + 1 < NAME_BYTES && table->name_addresses[threadIdx.x][i]; i++)
            table->names[threadIdx.x][i] = table->name_addresses[threadIdx.x][i];
}

static std::vector<Row> compute_rows()
{
#define NAMED(family) {#family, family##_family}
    const std::pair<std::string, void (*)(Table *, const Inputs *)> families[] = {
        NAMED(integer), NAMED(wide), NAMED(uniform), NAMED(packed),
        NAMED(fp32), NAMED(fp64), NAMED(special), NAMED(library), NAMED(convert),
        NAMED(fp16), NAMED(bf16), NAMED(warp), NAMED(atomic), NAMED(matrix), NAMED(tile)};
    static Table table;
    Table *device_table;
    Inputs *inputs;
    cudaMalloc(&device_table, sizeof table);
    cudaMalloc(&inputs, THREADS * sizeof *inputs);
    cudaMemcpy(inputs, make_inputs().data(), THREADS * sizeof *inputs, cudaMemcpyHostToDevice);
    std::vector<Row> rows;
    for (const auto &[name, kernel] : families) {
        cudaMemset(device_table, 0, sizeof table);
        kernel<<<THREADS / BLOCK_THREADS, BLOCK_THREADS, 48>>>(device_table, inputs);
        copy_names<<<1, MAX_ROWS>>>(device_table);
        if (cudaError_t status = cudaMemcpy(&table, device_table, sizeof table, cudaMemcpyDeviceToHost)) {
            fprintf(stderr, "%s: %s\n", name.c_str(), cudaGetErrorString(status));
            exit(1);
        }
        for (unsigned i = 0; i < table.row_count; i++)
            rows.push_back({name + " " + table.names[i], table.matches[i], {table.values[i], table.values[i + 1]}});
    }
    return rows;
}

static Values summarize(const Row &row)
{
    Values samples;
    uint64_t hash = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        hash = ((hash << 29 | hash >> 35) ^ row.values[i]) * 0x9e3779b97f4a7c15 + 1;
        if (i % SAMPLE_STEP == 0)
            samples.push_back(row.values[i]);
    }
    return row.match == EXACT ? Values{hash} : samples;
}

static bool is_within(uint64_t a, uint64_t b, uint64_t steps) { return std::max(a, b) - std::min(a, b) <= steps; }

// The bounds are the PTX manual's for approximate instructions, and the programming guide's for the math library.
static bool matches(Match match, uint64_t got, uint64_t wanted)
{
    float reals[2];
    memcpy(&reals[0], &got, sizeof(float));
    memcpy(&reals[1], &wanted, sizeof(float));
    switch (match) {
    case NEAR_F32:
        return is_within(got, wanted, 4);
    case NEAR_F32_OR_ZERO:
        return is_within(got, wanted, 4) || std::fabs(reals[0] - reals[1]) <= 0x1p-21;
    case COARSE_F32:
        return is_within(got, wanted, 1 << 12);
    case NEAR_F64:
        return is_within(got, wanted, 2);
    case COARSE_F64:
        return is_within(got >> 32, wanted >> 32, 1);
    case NEAR_F16:
    case NEAR_BF16:
        return is_within(got & 0xffff, wanted & 0xffff, 1) && is_within(got >> 16, wanted >> 16, 1);
    default:
        return got == wanted;
    }
}

// A line is a name, a tab and hexadecimal values.
static std::map<std::string, Values> read_record(const char *path)
{
    std::map<std::string, Values> record;
    FILE *file = fopen(path, "r");
    for (char line[2048]; file && fgets(line, sizeof line, file);) {
        char *at = strchr(line, '\t');
        for (Values *values = at ? &record[std::string(line, at)] : nullptr; values && *at && *at != '\n';)
            values->push_back(strtoull(at, &at, 16));
    }
    if (file)
        fclose(file);
    return record;
}

static int check(const std::vector<Row> &rows, const char *path)
{
    std::map<std::string, Values> record = read_record(path);
    unsigned differing = 0;
    for (const Row &row : rows) {
        Values got = summarize(row), &wanted = record[row.name];
        auto same = [&](uint64_t a, uint64_t b) { return matches(row.match, a, b); };
        if (!std::equal(got.begin(), got.end(), wanted.begin(), wanted.end(), same)) {
            printf("differs: %s\n", row.name.c_str());
            differing++;
        }
    }
    printf("%u of %zu rows differ\n", differing, rows.size());
    return differing != 0;
}

int main(int argc, char **argv)
{
    std::string mode = argc > 1 ? argv[1] : "";
    if (mode == "check" && argc == 3)
        return check(compute_rows(), argv[2]);
    if (mode != "record" && mode != "dump") {
        fprintf(stderr, "usage: %s record | dump | check FILE\n", argv[0]);
        return 2;
    }
    for (const Row &row : compute_rows()) {
        const char *separator = "\t";
        printf("%s", row.name.c_str());
        for (uint64_t value : mode == "dump" ? row.values : summarize(row)) {
            printf("%s%" PRIx64, separator, value);
            separator = " ";
        }
        printf("\n");
    }
    return 0;
}
