/* The device's address space, through the machine's interface. These need no CUDA. */
#include "frontend/emulate/machine/machine.h"
#include "tests/support/test.h"

TEST(allocations_have_exact_bounds_and_their_addresses_are_not_used_again)
{
    struct error error;
    struct machine *machine = machine_create(&(struct machine_options){.sm_count = 1}, &error);
    uint64_t first = machine_allocate(machine, 512), second = machine_allocate(machine, 3), left = 0;
    CU_ASSERT(first % 256 == 0 && second % 256 == 0);
    CU_ASSERT_PTR_NOT_NULL(machine_resolve(machine, first + 511, &left));
    CU_ASSERT_EQUAL(left, 1);
    CU_ASSERT_PTR_NULL(machine_resolve(machine, first + 512, &left));
    CU_ASSERT_PTR_NULL(machine_resolve(machine, second - 1, &left));
    CU_ASSERT_FALSE(machine_release(machine, second + 1));
    CU_ASSERT(machine_release(machine, second));
    CU_ASSERT_NOT_EQUAL(machine_allocate(machine, 3), second);
    CU_ASSERT_PTR_NULL(machine_find_region(machine, second));
    CU_ASSERT_EQUAL(machine_allocate(machine, UINT64_MAX), 0);
    machine_free(machine);
}
