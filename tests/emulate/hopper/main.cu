// Test vectors of Hopper's tensor cores and copy engine. `record` prints a hash of each case's result on this GPU, and
// `dump` every word, to find out what differs. Naming a family runs only that one.
#include "copies.cuh"
#include "products.cuh"

static bool dumps;

void report(const std::string &name, const Words &result)
{
    static std::string last_name;
    uint64_t hash = 0;
    for (uint32_t word : result)
        hash = ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15 + 1;
    if (dumps || name != last_name)
        printf("%s%s:", last_name.empty() ? "" : "\n", name.c_str());
    last_name = name;
    for (uint32_t word : dumps ? result : Words{uint32_t(hash >> 32)})
        printf(" %08x", word);
}

int main(int argc, char **argv)
{
#define NAMED(family)            \
    {                            \
#family, family##_family \
    }
    const std::pair<std::string, void (*)()> families[] = {NAMED(products), NAMED(maps),       NAMED(tiles),
                                                           NAMED(im2col),   NAMED(reductions), NAMED(built),
                                                           NAMED(bulk),     NAMED(interleaved)};
    std::string mode = argc > 1 ? argv[1] : "";
    if (mode != "record" && mode != "dump") {
        fprintf(stderr, "usage: %s record|dump [FAMILY]\n", argv[0]);
        return 2;
    }
    dumps = mode == "dump";
    for (const auto &[name, run] : families)
        if (argc < 3 || name == argv[2])
            run();
    printf("\n");
    return 0;
}
