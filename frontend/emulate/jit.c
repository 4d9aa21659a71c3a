#include "frontend/emulate/jit.h"

#include "common/disk_cache.h"
#include "common/text.h"
#include "frontend/emulate/folder.h"
#include "frontend/sass/tools.h"

#include <stdio.h>
#include <string.h>

enum { MAX_OPTIONS = 8, MAX_OPTION_BYTES = 32, MAX_RECIPE_BYTES = 1024, FIXED_WORDS = 4 };

struct options {
    char words[MAX_OPTIONS][MAX_OPTION_BYTES];
    size_t count;
};

#define add_option(options, ...) snprintf((options)->words[(options)->count++], MAX_OPTION_BYTES, __VA_ARGS__)

/* `suffix` gets what follows the number, as the "a" of sm_90a. */
static uint32_t read_target(const char *ptx, char *suffix)
{
    for (const char *found = ptx; (found = strstr(found, ".target"));) {
        found += strlen(".target");
        found += strspn(found, " \t\r\n");
        if (!text_starts_with(found, "sm_") && !text_starts_with(found, "compute_"))
            continue;
        char *end;
        uint32_t sm = (uint32_t)strtoul(strchr(found, '_') + 1, &end, 10);
        *suffix = *end;
        return sm;
    }
    return 0;
}

uint32_t ptx_target_sm(const char *ptx)
{
    char suffix;
    return read_target(ptx, &suffix);
}

static bool run_in(const struct path *folder, char *tool, struct options *options, const struct code_file *inputs,
                   size_t count, struct code_file *cubin, struct error *error)
{
    struct path output = folder_file(folder, "output.cubin"), *paths = calloc(count + 1, sizeof *paths);
    char **words = calloc(FIXED_WORDS + options->count + count, sizeof *words);
    bool ok = (paths && words) || fail_out_of_memory(error);
    size_t word_count = 0;
    if (ok) {
        words[word_count++] = tool;
        words[word_count++] = "-o";
        words[word_count++] = output.text;
    }
    for (size_t i = 0; ok && i < options->count; i++)
        words[word_count++] = options->words[i];
    for (size_t i = 0; ok && i < count; i++) {
        char name[MAX_OPTION_BYTES];
        snprintf(name, sizeof name, "input%zu.%s", i + 1, inputs[i].extension);
        paths[i] = folder_file(folder, name);
        words[word_count++] = paths[i].text;
        ok = folder_write(folder, name, inputs[i].data, inputs[i].bytes, error);
    }
    char *said = ok ? cuda_tool_output(words, -1, error) : NULL;
    cubin->extension = "cubin";
    cubin->data = said ? file_contents(output.text, &cubin->bytes, error) : NULL;
    free(said);
    free(words);
    free(paths);
    return cubin->data;
}

static bool run_tool(char *tool, struct options *options, const struct code_file *inputs, size_t count,
                     struct code_file *cubin, struct error *error)
{
    struct path folder;
    if (!folder_create(&folder, error))
        return false;
    bool ok = run_in(&folder, tool, options, inputs, count, cubin, error);
    folder_remove(&folder);
    return ok;
}

static bool compile_unless_cached(char *ptxas, struct options *options, const char *ptx, struct code_file *cubin,
                                  struct error *error)
{
    char *version = cuda_tool_output((char *[]){ptxas, "--version", NULL}, -1, error), recipe[MAX_RECIPE_BYTES] = "";
    if (!version)
        return false;
    for (size_t i = 0; i < options->count; i++)
        text_append(recipe, sizeof recipe, "%s ", options->words[i]);
    text_append(recipe, sizeof recipe, "%s", version);
    free(version);
    struct disk_cache_key key = {recipe, ptx, strlen(ptx)};
    cubin->extension = "cubin";
    if ((cubin->data = disk_cache_get(&key, &cubin->bytes)))
        return true;
    if (!run_tool(ptxas, options, &(struct code_file){(char *)ptx, strlen(ptx), "ptx"}, 1, cubin, error))
        return false;
    disk_cache_put(&key, cubin->data, cubin->bytes);
    return true;
}

bool jit_compile(const char *ptx, uint32_t target_sm, struct jit_options options, struct code_file *cubin,
                 struct error *error)
{
    struct options words = {0};
    char suffix = 0;
    bool is_for_this_target_only = read_target(ptx, &suffix) == target_sm && suffix == 'a';
    add_option(&words, "-arch=sm_%u%s", target_sm, is_for_this_target_only ? "a" : "");
    add_option(&words, "-lineinfo");
    if (options.max_registers)
        add_option(&words, "-maxrregcount=%u", options.max_registers);
    if (options.optimization_level)
        add_option(&words, "-O%u", options.optimization_level - 1);
    if (options.load_cache)
        add_option(&words, "-dlcm=%s", options.load_cache);
    if (options.is_relocatable)
        add_option(&words, "-c");
    char *ptxas = cuda_tool_find("ptxas", error);
    bool ok = ptxas && compile_unless_cached(ptxas, &words, ptx, cubin, error);
    free(ptxas);
    return ok;
}

bool jit_link(const struct code_file *inputs, size_t count, uint32_t target_sm, struct code_file *cubin,
              struct error *error)
{
    struct options words = {0};
    add_option(&words, "-arch=sm_%u", target_sm);
    char *nvlink = cuda_tool_find("nvlink", error);
    bool ok = nvlink && run_tool(nvlink, &words, inputs, count, cubin, error);
    free(nvlink);
    return ok;
}
