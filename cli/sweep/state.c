#include "cli/sweep/state.h"

#include "archs/values.h"
#include "cli/output/terminal.h"
#include "cli/sweep/result_file.h"
#include "common/text.h"
#include "traces/coding.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t add_text(uint64_t hash, const char *text)
{
    return mix_bits(hash) ^ hash_bytes(text, strlen(text));
}

static uint64_t hash_file(const char *path)
{
    char buffer[64 << 10];
    uint64_t hash = 1;
    FILE *file = fopen(path, "rbe");
    for (size_t bytes; file && (bytes = fread(buffer, 1, sizeof buffer, file));)
        hash = mix_bits(hash) ^ hash_bytes(buffer, bytes);
    if (file)
        fclose(file);
    return hash;
}

/* The words of an operator, or the dtype after a profile. A file is known by its contents, and not by its name. */
static uint64_t hash_operands(const struct arguments *arguments, const struct input *input)
{
    uint64_t hash = 0;
    for (size_t i = input->path != NULL; input->operators && i < arguments->operands.count; i++)
        hash = add_text(hash, arguments->operands.items[i]);
    return hash;
}

static uint64_t hash_method(const struct batch_options *options)
{
    char method[32] = "";
    text_append(method, sizeof method, "%d %d %d %d", options->cache, options->is_fast, options->models_operators,
                options->is_modelled);
    return add_text(add_text(hash_file("/proc/self/exe"), method),
                    options->kernel_pattern ? options->kernel_pattern : "");
}

/* Formatting every value of every point would take longer than the analytic model does. */
static uint64_t hash_arch(const struct arch *arch)
{
    uint64_t hash = hash_bytes(&arch->stock, sizeof arch->stock);
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++) {
        bool is_number = parameter_is_quantity(parameter) && parameter->type != PARAMETER_DURATION;
        double number = is_number ? parameter_number(parameter, arch) : 0;
        hash = is_number ? mix_bits(hash) ^ hash_bytes(&number, sizeof number)
                         : add_text(hash, parameter_format(parameter, arch).text);
    }
    return hash;
}

static void name_points(struct state *state, const struct arguments *arguments, const struct batch_options *options)
{
    uint64_t shared = mix_bits(hash_method(options)) ^ hash_operands(arguments, state->points->input), of_input = 0;
    for (size_t i = 0; i < state->count; i++) {
        const struct prediction *point = &state->points[i];
        if (point->input->path && (!i || point->input != point[-1].input))
            of_input = hash_file(point->input->path);
        state->keys[i] = mix_bits(mix_bits(shared) ^ of_input) ^ hash_arch(&point->card->arch);
        state->key = mix_bits(state->key) ^ state->keys[i];
    }
}

static char *cache_folder(uint64_t key)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache)
        return text_format("%s/warpclock/sweep-%016" PRIx64, cache, key);
    return text_format("%s/.cache/warpclock/sweep-%016" PRIx64, home ? home : ".", key);
}

static bool make_folders(char *path, struct error *error)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    return ((mkdir(path, 0777) == 0 || errno == EEXIST) && access(path, W_OK | X_OK) == 0) ||
           fail(error, "cannot keep the sweep's points in %s: %s; name a folder with --state", path, strerror(errno));
}

bool state_open(struct state *state, const struct arguments *arguments, const struct batch_options *options,
                struct prediction *points, size_t count, struct error *error)
{
    const char *folder = option_value(arguments, "state");
    *state = (struct state){.is_temporary = !folder,
                            .points = points,
                            .count = count,
                            .keys = allocated(calloc(count, sizeof *state->keys))};
    name_points(state, arguments, options);
    state->folder = allocated(folder ? strdup(folder) : cache_folder(state->key));
    return make_folders(state->folder, error);
}

static char *path_of(const struct state *state, const struct prediction *point)
{
    return allocated(text_format("%s/%016" PRIx64 ".point", state->folder, state->keys[point - state->points]));
}

size_t state_load(struct state *state, bool takes_failures)
{
    DIR *folder = opendir(state->folder); /* so that NFS forgets which files were missing before */
    if (folder)
        closedir(folder);
    size_t count = 0;
    for (struct prediction *point = state->points; point < state->points + state->count; point++) {
        char *path = path_of(state, point);
        struct prediction saved = *point;
        if (!point->is_done && result_file_read(path, &saved)) {
            bool is_taken = takes_failures || !saved.failure;
            count += is_taken;
            if (is_taken)
                *point = saved;
            else
                prediction_free(&saved);
        }
        free(path);
    }
    return count;
}

void state_save(void *context, struct prediction *point)
{
    struct state *state = context;
    char *path = path_of(state, point);
    if (!*state->failure.message)
        result_file_write(path, point, &state->failure);
    free(path);
}

void state_forget(struct state *state)
{
    DIR *folder = state->is_temporary ? opendir(state->folder) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(state->folder);
}

void state_forget_if_empty(const struct state *state)
{
    if (state->is_temporary)
        rmdir(state->folder);
}

void state_free(struct state *state)
{
    free(state->folder);
    free(state->keys);
}
