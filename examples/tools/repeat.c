/* Runs lessons that were built as shared libraries several times in one process, for `warpclock measure`. Each run
 * but a lesson's first is a profiler region, which lines on stdout name and end. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEASURED_RUNS = 7 };

/* The driver's calls need no link to a runtime, and serve OpenACC programs too. */
static void call_driver(const char *name)
{
    int (*call)(void) = (int (*)(void))dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    if (!call || call() != 0) {
        fprintf(stderr, "%s failed; check `nvidia-smi`\n", name);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        int (*lesson)(void) = library ? (int (*)(void))dlsym(library, "main") : NULL;
        if (!lesson || lesson() != 0) {
            fprintf(stderr, "%s did not run: %s\n", argv[i], lesson ? "it failed" : dlerror());
            return EXIT_FAILURE;
        }
        for (int run = 0; run < MEASURED_RUNS; run++) {
            printf("region %s\n", argv[i]);
            call_driver("cuProfilerStart");
            if (lesson() != 0)
                return EXIT_FAILURE;
            call_driver("cuProfilerStop");
            puts("end");
        }
    }
    return EXIT_SUCCESS;
}
