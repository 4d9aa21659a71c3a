#include "frontend/emulate/program.h"

#include "common/array.h"
#include "common/child.h"
#include "common/numbers.h"
#include "common/target.h"
#include "common/text.h"
#include "frontend/emulate/environment.h"
#include "frontend/sass/tools.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_REGISTERS = 255, LEAST_CUDA_MAJOR = 13 };

/* nvcc hands file names to a shell, and splits them at commas. */
#define UNSAFE_FOR_NVCC "$`\"\\,;"

__asm__(".pushsection .rodata\n.globl legacy_header\n.hidden legacy_header\n"
        "legacy_header: .incbin \"frontend/emulate/legacy.cuh\"\n.byte 0\n.popsection");
extern const char legacy_header[] __attribute__((visibility("hidden")));

/* Flags that are added when the compiler asks for them, so that a program needs no command line of its own. */
static const struct {
    const char *complaint, *flag;
} remedies[] = {
    {"requires separate compilation mode", "-rdc=true"},
    {"Unresolved extern function", "-rdc=true"},
    {"requires --extended-lambda", "--extended-lambda"},
    {"'--expt-relaxed-constexpr' can be used", "--expt-relaxed-constexpr"},
    {"undefined reference to `omp_", "-Xcompiler=-fopenmp"},
    {"undefined reference to `cublas", "-lcublas"},
    {"undefined reference to `cublasLt", "-lcublasLt"},
    {"undefined reference to `cuInit", "-lcuda"},
    {"undefined reference to `cuGetErrorString", "-lcuda"},
    {"undefined reference to `cuTensorMap", "-lcuda"},
    {"undefined reference to `nvrtc", "-lnvrtc"},
    {"undefined reference to `curand", "-lcurand"},
    {"undefined reference to `cufft", "-lcufft"},
    {"undefined reference to `cusolver", "-lcusolver"},
    {"undefined reference to `cusparse", "-lcusparse"},
};

struct compilation {
    const struct program_inputs *inputs;
    struct compiler_target target;
    struct path folder;
    char *nvcc;
    bool is_remedied[COUNT_OF(remedies)];
    ARRAY(char *) words;
    bool was_interrupted;
};

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

bool is_source_file(const char *path)
{
    static const char *const suffixes[] = {".cu", ".cpp", ".cc", ".cxx", ".c"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (has_suffix(path, suffixes[i]))
            return true;
    return false;
}

bool is_python_script(const char *path)
{
    return has_suffix(path, ".py");
}

bool is_executable_file(const char *path)
{
    Elf64_Ehdr header;
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool has_header = file && fread(&header, sizeof header, 1, file) == 1;
    if (file)
        fclose(file);
    return has_header && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type != ET_REL &&
           header.e_machine != EM_CUDA && !has_suffix(path, ".so");
}

struct compiler_target compiler_target_for(const struct arch *arch)
{
    return (struct compiler_target){target_nearest_emulated(arch->target_sm),
                                    (uint32_t)min_u64(arch->sm.max_registers_per_thread, MOST_REGISTERS)};
}

/* Takes a new string, which is NULL if memory ran out. */
static bool add_word(struct compilation *compilation, char *word)
{
    if (word && array_push(&compilation->words, word))
        return true;
    free(word);
    return false;
}

static void forget_words(struct compilation *compilation)
{
    for (size_t i = 0; i < compilation->words.count; i++)
        free(compilation->words.items[i]);
    array_free(&compilation->words);
}

/* Whether the user gave a flag with one of these names, which spaces separate. */
static bool has_flag(const struct program_inputs *inputs, const char *names)
{
    for (size_t i = 0; i < inputs->flag_count; i++) {
        size_t length = strcspn(inputs->flags[i], "=");
        for (const char *name = names; *name; name += strcspn(name, " "), name += *name == ' ')
            if (strcspn(name, " ") == length && strncmp(name, inputs->flags[i], length) == 0)
                return true;
    }
    return false;
}

static bool add_own_flags(struct compilation *compilation)
{
    const struct program_inputs *inputs = compilation->inputs;
    struct compiler_target target = compilation->target;
    const char *variant = target_has(target.sm, TARGET_SPECIFIC_VARIANT) ? "a" : "";
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (compilation->is_remedied[i])
            ok &= add_word(compilation, strdup(remedies[i].flag));
    if (!has_flag(inputs, "-arch --gpu-architecture"))
        ok &= add_word(compilation,
                       text_format("-gencode=arch=compute_%u%s,code=sm_%u%s", target.sm, variant, target.sm, variant));
    if (target.max_registers < MOST_REGISTERS && !has_flag(inputs, "-maxrregcount --maxrregcount"))
        ok &= add_word(compilation, text_format("-maxrregcount=%u", target.max_registers));
    if (!has_flag(inputs, "-G --device-debug"))
        ok &= add_word(compilation, strdup("-lineinfo"));
    if (!has_flag(inputs, "-cudart --cudart"))
        ok &= add_word(compilation, strdup("-cudart=shared"));
    return ok && add_word(compilation, text_format("-I%s", compilation->folder.text)) &&
           add_word(compilation, text_format("-L%s/stand-ins", compilation->folder.text)) &&
           add_word(compilation, strdup("-o")) &&
           add_word(compilation, strdup(folder_file(&compilation->folder, "program").text));
}

/* A source whose name nvcc would misread is included by a file with a plain one. */
static bool add_file(struct compilation *compilation, size_t index, struct error *error)
{
    const char *path = compilation->inputs->files[index];
    char full[PATH_MAX], name[NAME_MAX];
    if (!realpath(path, full))
        return fail(error, "cannot read %s: %s; check its name and path", path, strerror(errno));
    bool is_plain = !strpbrk(path, UNSAFE_FOR_NVCC) && !strpbrk(full, UNSAFE_FOR_NVCC);
    if (is_plain && (!has_suffix(path, ".cu") || text_ends_with(path, ".cu")))
        return add_word(compilation, text_format("%s%s", *path == '-' ? "./" : "", path)) || fail_out_of_memory(error);
    if (!is_source_file(path) || strpbrk(full, "\"\n"))
        return fail(error, "nvcc cannot take the name %s; rename it without any of %s", path, UNSAFE_FOR_NVCC);
    snprintf(name, sizeof name, "source%zu%s", index, has_suffix(path, ".cu") ? ".cu" : strrchr(path, '.'));
    struct path line = {""};
    text_append(line.text, sizeof line.text, "#include \"%s\"\n", full);
    return folder_write(&compilation->folder, name, line.text, strlen(line.text), error) &&
           (add_word(compilation, strdup(folder_file(&compilation->folder, name).text)) || fail_out_of_memory(error));
}

static bool compose_command(struct compilation *compilation, struct error *error)
{
    const struct program_inputs *inputs = compilation->inputs;
    forget_words(compilation);
    bool ok = add_word(compilation, strdup(compilation->nvcc));
    for (size_t i = 0; i < inputs->file_count; i++)
        if (!add_file(compilation, i, error))
            return false;
    for (size_t i = 0; i < inputs->flag_count; i++)
        ok &= add_word(compilation, strdup(inputs->flags[i]));
    return (ok && add_own_flags(compilation) && array_push(&compilation->words, NULL)) || fail_out_of_memory(error);
}

static bool write_headers(const struct path *folder, struct error *error)
{
    static const char *const wrapped[] = {"cuda_runtime.h", "cuda_runtime_api.h", "crt/host_runtime.h"};
    static const char moved[] = "#include <nvtx3/nvToolsExt.h>\n";
    mkdir(folder_file(folder, "crt").text, S_IRWXU);
    bool ok = folder_write(folder, "nvToolsExt.h", moved, strlen(moved), error);
    for (size_t i = 0; ok && i < COUNT_OF(wrapped); i++) {
        char *text = text_format("#undef NEXT_HEADER\n#define NEXT_HEADER <%s>\n%s", wrapped[i], legacy_header);
        ok = text ? folder_write(folder, wrapped[i], text, strlen(text), error) : fail_out_of_memory(error);
        free(text);
    }
    return ok;
}

/* The linker finds the stand-in libraries through a link, since nvcc might misread the name of their own folder. */
static bool link_stand_ins(const struct path *folder, struct error *error)
{
    struct path stand_ins;
    if (!find_stand_ins(&stand_ins, error))
        return false;
    struct path link = folder_file(folder, "stand-ins");
    return symlink(stand_ins.text, link.text) == 0 || fail_to_write(error, link.text, errno);
}

/* The folders that may hold them, as a search path. */
static struct path toolkit_libraries(const char *nvcc)
{
    struct path real = {""}, folders = {""};
    const char *bin = realpath(nvcc, real.text) ? dirname(real.text) : "/usr/bin";
    text_append(folders.text, sizeof folders.text, "%s/../lib64:%s/../lib", bin, bin);
    return folders;
}

/* Returns what nvcc said, to be freed; or NULL if it did not run. */
static char *run_compiler(struct compilation *compilation, bool *has_failed, struct error *error)
{
    struct path log_path = folder_file(&compilation->folder, "messages");
    if (!compose_command(compilation, error) || !folder_write(&compilation->folder, "messages", "", 0, error))
        return NULL;
    int log = open(log_path.text, O_WRONLY | O_CLOEXEC);
    /* The second lets the program find the toolkit's libraries, such as cuBLAS. With the third, gcc lists every file
     * that it includes. What follows a space would be a target's name. */
    struct path included = folder_file(&compilation->folder, "included"),
                libraries = toolkit_libraries(compilation->nvcc);
    const struct variable variables[] = {
        {"TMPDIR", compilation->folder.text}, {"LD_RUN_PATH", libraries.text}, {"SUNPRO_DEPENDENCIES", included.text}};
    struct child child = {compilation->words.items, .variables = variables,
                          .variable_count = strchr(included.text, ' ') ? 2 : 3, .output = log, .messages = log};
    bool has_run = child_run(&child, error);
    close(log);
    compilation->was_interrupted = child.was_interrupted;
    *has_failed = child.ending.message[0];
    size_t bytes;
    return has_run ? file_contents(log_path.text, &bytes, error) : NULL;
}

static bool finds_remedy(struct compilation *compilation, const char *said)
{
    bool has_found = false;
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (!compilation->is_remedied[i] && strstr(said, remedies[i].complaint))
            has_found = compilation->is_remedied[i] = true;
    return has_found;
}

static bool compile(struct compilation *compilation, int messages, struct error *error)
{
    bool has_failed = false;
    char *said = NULL;
    do {
        free(said);
        said = run_compiler(compilation, &has_failed, error);
    } while (said && has_failed && !compilation->was_interrupted && finds_remedy(compilation, said));
    if (!said)
        return false;
    dprintf(messages, "%s", said);
    free(said);
    if (compilation->was_interrupted)
        return fail(error, "the compiler was interrupted");
    if (has_failed)
        return fail(error, "nvcc could not build %s for sm_%u; mend the errors above", compilation->inputs->files[0],
                    compilation->target.sm);
    return is_executable_file(folder_file(&compilation->folder, "program").text) ||
           fail(error, "nvcc made no program; leave out flags such as -c, -ptx and -cubin");
}

static bool list_compiled_files(const struct compilation *compilation, struct compiled_files *files,
                                struct error *error)
{
    const struct program_inputs *inputs = compilation->inputs;
    struct path included = folder_file(&compilation->folder, "included");
    bool is_all_known = access(included.text, F_OK) == 0;
    for (size_t i = 0; i < inputs->file_count; i++)
        is_all_known &= is_source_file(inputs->files[i]);
    if (!is_all_known)
        return true;
    size_t bytes;
    char *rules = file_contents(included.text, &bytes, error);
    if (!rules)
        return false;
    bool ok = compiled_files_add_rules(files, rules);
    for (size_t i = 0; ok && i < inputs->file_count; i++)
        ok = compiled_files_add(files, inputs->files[i]);
    free(rules);
    return ok || fail_out_of_memory(error);
}

/* Names in a binary end with a zero, which counts in the search. */
static bool holds_name(const char *bytes, size_t count, const char *name)
{
    return memmem(bytes, count, name, strlen(name) + 1);
}

static bool times_by_host_clock(const char *bytes, size_t count)
{
    static const char *const clocks[] = {"gettimeofday", "clock_gettime", "steady_clock3nowEv", "system_clock3nowEv"};
    bool reads_one = false;
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        reads_one |= holds_name(bytes, count, clocks[i]);
    return reads_one && !holds_name(bytes, count, "cudaEventElapsedTime");
}

static bool open_executable(const char *path, const char *name, struct program *program, struct error *error)
{
    size_t count;
    char *bytes = file_contents(path, &count, error);
    if (!bytes)
        return false;
    bool is_shared = holds_name(bytes, count, "libcudart.so.13");
    bool is_older = holds_name(bytes, count, "libcudart.so.12") || holds_name(bytes, count, "libcudart.so.11.0");
    bool has_kernels = holds_name(bytes, count, ".nv_fatbin");
    program->streams_are_per_thread = holds_name(bytes, count, "LaunchKernel_ptsz");
    program->times_by_host_clock = times_by_host_clock(bytes, count);
    free(bytes);
    if (is_older && !is_shared)
        return fail(error, "%s uses a CUDA runtime before 13; build it with CUDA 13, which `make cuda-tools` installs",
                    name);
    if (has_kernels && !is_shared)
        return fail(error, "%s has the static CUDA runtime; link it with `nvcc -cudart shared`, or give its sources",
                    name);
    program->descriptor = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return program->descriptor >= 0 || fail(error, "cannot run %s: %s; check its permissions", name, strerror(errno));
}

static bool check_files(const struct program_inputs *inputs, struct error *error)
{
    for (size_t i = 0; i < inputs->file_count; i++) {
        const char *path = inputs->files[i];
        struct stat status;
        if (stat(path, &status) != 0 || access(path, R_OK) != 0)
            return fail(error, "cannot read %s: %s; check its name, and put the program's own arguments after --", path,
                        strerror(errno));
        if (S_ISDIR(status.st_mode))
            return fail(error, "%s is a folder; name the .cu files in it", path);
        if (!is_source_file(path) && !has_suffix(path, ".o") && !has_suffix(path, ".a") && !has_suffix(path, ".so"))
            return fail(error, "%s is neither CUDA source nor a program; give .cu files, and arguments after --", path);
    }
    return true;
}

/* The stand-in runtime is that of CUDA 13, so an older compiler's programs cannot use it. */
static char *find_compiler(struct error *error)
{
    char *nvcc = cuda_tool_find("nvcc", error);
    unsigned release = nvcc ? cuda_tool_release(nvcc) : 0;
    if (!release || RELEASE_MAJOR(release) >= LEAST_CUDA_MAJOR)
        return nvcc;
    error_set(
        error,
        "emulate needs the nvcc of CUDA %d, and the newest here is %s, of CUDA %u.%u; run `make cuda-tools && make` "
        "in warpclock's source folder, which needs no GPU and leaves that toolkit as it is",
        LEAST_CUDA_MAJOR, nvcc, RELEASE_MAJOR(release), RELEASE_MINOR(release));
    free(nvcc);
    return NULL;
}

bool program_build(const struct program_inputs *inputs, struct compiler_target target, int messages,
                   struct program *program, bool *was_interrupted, struct error *error)
{
    const char *first = inputs->files[0];
    if (is_executable_file(first) && (inputs->file_count > 1 || inputs->flag_count))
        return fail(error, "%s is compiled already; give it alone, with its own arguments after --", first);
    if (is_executable_file(first))
        return open_executable(first, first, program, error);
    struct compilation compilation = {.inputs = inputs, .target = target};
    compilation.nvcc = check_files(inputs, error) ? find_compiler(error) : NULL;
    bool ok = compilation.nvcc && folder_create(&compilation.folder, error);
    if (ok) {
        ok = write_headers(&compilation.folder, error) && link_stand_ins(&compilation.folder, error) &&
             compile(&compilation, messages, error) && list_compiled_files(&compilation, &program->compiled, error) &&
             open_executable(folder_file(&compilation.folder, "program").text, first, program, error);
        folder_remove(&compilation.folder);
    }
    *was_interrupted = compilation.was_interrupted;
    forget_words(&compilation);
    free(compilation.nvcc);
    return ok;
}
