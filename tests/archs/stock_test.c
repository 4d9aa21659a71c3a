/* What follows from changing a card: its prices of energy, and its trust. */
#include "archs/power.h"
#include "archs/stock.h"
#include "archs/values.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <string.h>

/* The H100 draws 130 W: 46% for its SMs, 4% for their L1 and 5% for L2. */
#define HALF_THE_SMS_W (130 * 0.75)

static struct card load(const char *name)
{
    struct card card = {0};
    struct error error;
    CU_ASSERT_FATAL(card_load(name, &card, &error));
    return card;
}

static void set(struct card *card, const char *key, const char *value)
{
    struct error error;
    CU_ASSERT(card_set(card, key, value, "--set", &error));
}

static struct arch scaled_file(const char *text)
{
    struct card card = load(scratch_file("changed.cfg", text));
    card_free(&card);
    return arch_with_scaled_prices(&card.arch);
}

static bool file_has_trust(const char *text, const char *trust)
{
    struct card card = load(scratch_file("h100-sxm.cfg", text));
    bool is_equal = !strcmp(card_trust(&card), trust);
    card_free(&card);
    return is_equal;
}

static enum footing footing_of(const char *name, const char *key)
{
    struct card card = load(name);
    struct error error;
    enum footing footing = card_footing(&card, parameter_find(key, &error));
    card_free(&card);
    return footing;
}

TEST(built_in_cards_keep_their_prices_and_their_trust)
{
    struct card_list list = {0};
    struct error error;
    CU_ASSERT_FATAL(card_list_load("all,baselines", &list, &error));
    for (struct card *card = list.cards.items; card < list.cards.items + list.cards.count; card++) {
        struct arch scaled = arch_with_scaled_prices(&card->arch);
        for (enum price price = 0; price < PRICE_COUNT; price++)
            CU_ASSERT_EQUAL(*price_field(&scaled, price), *price_field(&card->arch, price));
        CU_ASSERT_STRING_EQUAL(card_trust(card), card->arch.evidence);
    }
    card_list_free(&list);
}

TEST(static_power_follows_the_sms_and_the_caches)
{
    CU_ASSERT_DOUBLE_EQUAL(scaled_file("base = \"h100\"; sm.count = 66;").power.active_w, HALF_THE_SMS_W, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(scaled_file("base = \"h100\"; l2.size = \"150 MiB\";").power.active_w, 130 * 1.1, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(scaled_file("base = \"h100\"; l1.size = \"512 KiB\";").power.active_w, 130 * 1.04, 1e-9);
}

TEST(sixteen_times_the_cache_costs_twice_as_much_for_a_byte)
{
    struct arch arch = scaled_file("base = \"h100\"; l2.size = \"800 MiB\"; l1.size = \"4 MiB\";");
    CU_ASSERT_DOUBLE_EQUAL(arch.energy.l2_pj_per_byte, 2 * 34.1, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(arch.energy.l1_pj_per_byte, 2 * 6.4, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(arch.energy.fp32_pj_per_flop, 7.46, 1e-9);
}

/* The A100's voltage goes as its clock, down to a floor. DRAM has its own. */
TEST(voltage_follows_the_clock)
{
    struct arch fast = scaled_file("base = \"a100\"; sm.clock = \"2820 MHz\";");
    struct arch slow = scaled_file("base = \"a100\"; sm.clock = \"141 MHz\";"), stock = scaled_file("base = \"a100\";");
    CU_ASSERT_DOUBLE_EQUAL(fast.energy.fp32_pj_per_flop, 4 * 6.0, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(slow.energy.fp32_pj_per_flop, 0.45 * 6.0, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(fast.power.active_w / stock.power.active_w, 0.45 + 4 * 0.55, 1e-9);
    CU_ASSERT_EQUAL(fast.energy.dram_pj_per_byte, stock.energy.dram_pj_per_byte);
}

TEST(a_price_in_a_file_holds_for_that_card_unless_it_repeats_the_base)
{
    struct arch own = scaled_file("base = \"h100\"; power.active = 90; sm.count = 66; sm.clock = \"3 GHz\";");
    CU_ASSERT_DOUBLE_EQUAL(own.power.active_w, 90, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(own.energy.fp32_pj_per_flop, 7.46, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(scaled_file("base = \"h100\"; power.active = 130; sm.count = 66;").power.active_w,
                           HALF_THE_SMS_W, 1e-9);
    scratch_file("half.cfg", "base = \"h100\"; power.active = 75; sm.count = 66;");
    CU_ASSERT_DOUBLE_EQUAL(scaled_file("base = \"half.cfg\"; sm.count = 132;").power.active_w, 100, 1e-9);
}

TEST(a_price_in_an_option_holds_in_any_order_and_a_multiple_still_scales)
{
    struct card given = load("h100"), doubled = load("h100");
    struct error error;
    set(&given, "power.active", "90");
    set(&given, "sm.count", "66");
    CU_ASSERT_DOUBLE_EQUAL(static_watts(&given.arch), 90, 1e-9);
    CU_ASSERT(card_set_multiple(&doubled, "power.active", "260", "--set", &error));
    set(&doubled, "sm.count", "66");
    CU_ASSERT_DOUBLE_EQUAL(static_watts(&doubled.arch), 2 * HALF_THE_SMS_W, 1e-9);
    card_free(&given);
    card_free(&doubled);
}

TEST(any_changed_value_makes_a_what_if)
{
    struct card card = load("h100");
    struct arch stock = card.arch;
    struct error error;
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++) {
        card.arch = stock;
        if (!parameter_is_quantity(parameter) ||
            !parameter_parse(parameter, parameter_blend(parameter, &stock, 0.5, &stock, 0).text, &card.arch, &error))
            continue;
        bool has_changed = parameter_number(parameter, &card.arch) != parameter_number(parameter, &stock);
        CU_ASSERT_STRING_EQUAL(card_trust(&card), has_changed ? "what-if" : "measured");
    }
    card.arch = stock;
    set(&card, "clock.pinned", "true");
    set(&card, "title", "mine");
    CU_ASSERT_STRING_EQUAL(card_trust(&card), "measured");
    set(&card, "l2.replacement", "fifo");
    CU_ASSERT_STRING_EQUAL(card_trust(&card), "what-if");
    card_free(&card);
}

TEST(a_file_cannot_borrow_trust)
{
    CU_ASSERT(file_has_trust("base = \"h100\"; sm.count = 132;", "measured"));
    CU_ASSERT(file_has_trust("base = \"h100\"; sm.count = 200;", "what-if"));
    CU_ASSERT(file_has_trust("base = \"h100\"; name = \"h200\"; evidence = \"measured\"; sm.count = 2;", "what-if"));
    CU_ASSERT(file_has_trust("base = \"h100\"; evidence = \"microbenchmarks\"; sm.count = 2;", "what-if"));
    CU_ASSERT(file_has_trust("base = \"h100\"; evidence = \"microbenchmarks\";\nsm.count = 2; # measured: card/sms",
                             "microbenchmarks"));
}

TEST(a_value_is_known_as_its_origin_says)
{
    CU_ASSERT_EQUAL(footing_of("h100", "l2.link_bandwidth"), FOOTING_OWN);
    CU_ASSERT_EQUAL(footing_of("h100-pcie", "l2.link_bandwidth"), FOOTING_INHERITED);
    CU_ASSERT_EQUAL(footing_of("a100", "l2.link_bandwidth"), FOOTING_ESTIMATE);
    CU_ASSERT_EQUAL(footing_of("t4", "launch.block_interval"), FOOTING_INHERITED);
    CU_ASSERT_EQUAL(footing_of("t4", "pipes.alu.lanes"), FOOTING_OWN);
    CU_ASSERT_EQUAL(footing_of("k40", "interconnect.sm_requests"), FOOTING_FITTED);
    CU_ASSERT_EQUAL(
        footing_of(scratch_file("mine.cfg", "base = \"a100\"; l2.link_bandwidth = \"2 TB/s\";"), "l2.link_bandwidth"),
        FOOTING_OWN);
}
