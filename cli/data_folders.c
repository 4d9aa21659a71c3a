#include "cli/data_folders.h"

#include "common/array.h"
#include "common/text.h"

#include <libgen.h>
#include <stdlib.h>

bool find_data_folder(const char *relative, char path[PATH_MAX])
{
    static const char *const roots[] = {"../share/warpclock", "..", "../.."};
    char program[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", program) ? dirname(program) : ".";
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        char candidate[PATH_MAX] = "";
        text_append(candidate, sizeof candidate, "%s/%s/%s", folder, roots[i], relative);
        if (realpath(candidate, path))
            return true;
    }
    return false;
}
