#include "frontend/sass/code.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    enum { CODE_BYTES = 4096 };
    char *text = strndup((const char *)bytes, count);
    struct error error;
    struct sass_listing listing;
    struct sass_code code;
    if (text && sass_parse_listing(text, NULL, CODE_BYTES, 90, &listing, &error)) {
        if (sass_code_build("kernel", &listing, NULL, &code, &error))
            sass_code_free(&code);
        sass_listing_free(&listing);
    }
    free(text);
    return 0;
}
