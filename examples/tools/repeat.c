/* Runs a lesson that was built as a shared library several times in one process, since a first run also pays for
 * loading the code. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 8 };

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    int (*lesson)(void) = library ? (int (*)(void))dlsym(library, "main") : NULL;
    if (!lesson) {
        fprintf(stderr, "usage: repeat LESSON.so%s%s\n", argc == 2 ? "; " : "", argc == 2 ? dlerror() : "");
        return EXIT_FAILURE;
    }
    for (int run = 0; run < RUNS; run++) {
        printf("run %d\n", run);
        if (lesson() != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
