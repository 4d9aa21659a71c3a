/* A config with no base, stored before a key existed, must keep its times. */
#include "archs/card.h"
#include "archs/defaults.h"
#include "archs/values.h"
#include "tests/support/test.h"

#include <string.h>

/* Release 0.1.0 had one value of these for every card, and the H100 still has it. */
TEST(keys_that_were_built_in_default_to_their_old_values)
{
    /* For these, the H100 now has a better value. A key that is measured anew joins them: its default must stay. */
    static const char later_keys[] = "pipes.guard_latency cluster.lone_sms peer.bandwidth dram.ecc";
    struct arch h100;
    struct error error;
    CU_ASSERT_FATAL(arch_load("h100", &h100, &error));
    unsigned checked = 0;
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++) {
        struct value_text value = {""};
        struct arch arch = h100;
        if (strstr(later_keys, parameter->key) || !default_value(parameter, &h100, &value))
            continue;
        CU_ASSERT(parameter_parse(parameter, value.text, &arch, &error));
        CU_ASSERT_STRING_EQUAL(parameter_format(parameter, &arch).text, parameter_format(parameter, &h100).text);
        checked++;
    }
    CU_ASSERT(checked >= 34);
}
