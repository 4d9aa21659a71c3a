/* A library is closed by writing a jump to `stop` over the start of each of its functions, in this process's own copy
 * of the pages. That needs no list of names, and so holds for any release. */
#include "frontend/emulate/libraries/closed.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Functions with these in their names only tell of the library or fill in a description, and work with no GPU. */
static const char *const harmless_words[] = {
    "Version",         "Property",     "ErrorString",   "ErrorName", "StatusName", "StatusString", "Logger",
    "HeuristicsCache", "CreateParams", "DestroyParams", "jInfo",     "MatDescr",   "SetMatType",   "SetMatIndexBase",
    "CreateCsr",       "CreateCoo",    "CreateConst",   "CreateDn",  "DestroyDn",  "DestroySpMat", "SetStridedBatch"};

void library_unsupported(const char *what)
{
    if (strncmp(what, "nccl", strlen("nccl")) == 0)
        core_stop("the program uses %s, which is not emulated, since there is one virtual GPU; run it as one process "
                  "without NCCL (in PyTorch, leave out torch.distributed, or give it the back end gloo)",
                  what);
    core_stop("the program uses %s, which is not emulated; do that step on the CPU, which leaves it out of the "
              "prediction (in PyTorch, put .cpu() before it and .cuda() after it)",
              what);
}

#if defined(__x86_64__)
/* call *0(%rip), and the address to call */
struct __attribute__((packed)) jump {
    uint8_t code[6];
    void (*target)(void);
};
#define JUMP_CODE              \
    {                          \
        0xff, 0x15, 0, 0, 0, 0 \
    }
#define JUMP_TARGET __attribute__((force_align_arg_pointer))
#elif defined(__aarch64__)
/* ldr x16, 8; blr x16, and the address to call */
struct __attribute__((packed)) jump {
    uint32_t code[2];
    void (*target)(void);
};
#define JUMP_CODE              \
    {                          \
        0x58000050, 0xd63f0200 \
    }
#define JUMP_TARGET
#endif
enum { FUNCTION_ALIGNMENT_BYTES = 16 };

/* The jump is a call, so the address to return to tells which function the program called. */
JUMP_TARGET static void stop(void)
{
    Dl_info found = {0};
    dladdr((char *)__builtin_return_address(0) - offsetof(struct jump, target), &found);
    core_enter((struct api_call){found.dli_sname, NULL});
    library_unsupported(found.dli_sname);
}

/* A shorter function has room too, if padding follows it up to the next one. */
static bool has_room_for_jump(const ElfW(Sym) * symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
           (symbol->st_size >= sizeof(struct jump) || symbol->st_value % FUNCTION_ALIGNMENT_BYTES == 0);
}

static bool is_harmless(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(harmless_words); i++)
        if (strstr(name, harmless_words[i]))
            return true;
    return false;
}

static void protect_code(const struct dl_phdr_info *file, int protection)
{
    uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    for (const ElfW(Phdr) *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum; segment++) {
        uint64_t start = file->dlpi_addr + segment->p_vaddr, slack = start % page_bytes;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            mprotect(as_pointer(start - slack), segment->p_memsz + slack, protection) != 0)
            core_stop("cannot stand in for %s, since this system does not let a process change its own code",
                      file->dlpi_name);
    }
}

static void *dynamic_table(const struct dl_phdr_info *file, ElfW(Sxword) tag)
{
    for (const ElfW(Phdr) *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum; segment++)
        if (segment->p_type == PT_DYNAMIC)
            for (const ElfW(Dyn) *entry = as_pointer(file->dlpi_addr + segment->p_vaddr); entry->d_tag; entry++)
                if (entry->d_tag == tag)
                    return as_pointer(entry->d_un.d_ptr);
    return NULL;
}

/* ELF stores no count of the dynamic symbols. The older hash table has one, and the last chain of GNU's ends with the
 * last symbol. */
static uint32_t symbol_count(const struct dl_phdr_info *file)
{
    const uint32_t *older = dynamic_table(file, DT_HASH), *table = dynamic_table(file, DT_GNU_HASH);
    if (!table)
        return older ? older[1] : 0;
    uint32_t bucket_count = table[0], first_symbol = table[1], filter_words = table[2], last = 0;
    const uint32_t *buckets = table + 4 + filter_words * sizeof(ElfW(Addr)) / sizeof *table;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && !(buckets[bucket_count + last - first_symbol] & 1))
        last++;
    return last + 1;
}

static int close_file(struct dl_phdr_info *file, size_t bytes, void *prefix)
{
    (void)bytes;
    const char *file_name = basename(file->dlpi_name);
    if (strncmp(file_name, "lib", 3) != 0 || strncmp(file_name + 3, prefix, strlen(prefix)) != 0)
        return 0;
    const ElfW(Sym) *symbols = dynamic_table(file, DT_SYMTAB);
    const char *names = dynamic_table(file, DT_STRTAB);
    const struct jump jump = {JUMP_CODE, stop};
    protect_code(file, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (uint32_t i = 0, count = symbol_count(file); i < count; i++) {
        const char *name = names + symbols[i].st_name;
        char *start = as_pointer(file->dlpi_addr + symbols[i].st_value);
        if (has_room_for_jump(&symbols[i]) && strncmp(name, prefix, strlen(prefix)) == 0 && !is_harmless(name)) {
            memcpy(start, &jump, sizeof jump);
            __builtin___clear_cache(start, start + sizeof jump);
        }
    }
    protect_code(file, PROT_READ | PROT_EXEC);
    return 0;
}

void library_close(const char *prefix)
{
    dl_iterate_phdr(close_file, (void *)prefix);
}

void *real_function(const char *library, const char *name)
{
    void *loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    return loaded ? dlsym(loaded, name) : NULL;
}
