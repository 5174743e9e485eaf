#include "lab/emulator/variables.h"
#include "lab/base/files.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define DYNAMIC_SYMBOL "emulator_dynamic_shared"
#define DYNAMIC_NAME "dynamic shared memory"

uintptr_t load_address(const host_library *library) {
    struct link_map *map;
    dlinfo(library->handle, RTLD_DI_LINKMAP, (void *)&map);
    return map->l_addr;
}

bool is_index_symbol(const char *name) {
    return text_position(
               "emulator_thread_index,emulator_block_index,emulator_row_end,emulator_round",
               name) >= 0;
}

// A C++ symbol ends in the length of the variable's name and that name, and perhaps in an E (of a
// namespace) or a number (for the second of its name in a function). Returns where that ending
// starts, or NULL.
static const char *find_name(const char *symbol) {
    for (const char *at = symbol; text_starts(symbol, "_Z") && *at; at++) {
        char *name;
        size_t length = isdigit((unsigned char)*at) ? strtoul(at, &name, 10) : 0;
        if (!length || length > strlen(name))
            continue;
        const char *rest = name + length;
        if (!*rest || text_equal(rest, "E") || (*rest == '_' && strlen(rest) == 2))
            return at;
    }
    return NULL;
}

static char *plain_name(const char *symbol) {
    if (!find_name(symbol))
        return text_copy(text_equal(symbol, DYNAMIC_SYMBOL) ? DYNAMIC_NAME : symbol);
    char *name;
    long length = strtol(find_name(symbol), &name, 10);
    return text_format("%.*s", (int)length, name);
}

// The size of a shared variable, and of the others of its function if it is in one.
static size_t bytes_of_function(const Elf64_Sym *s, const Elf64_Sym *first, const Elf64_Sym *end,
                                const char *names) {
    const char *symbol = names + s->st_name;
    if (!text_starts(symbol, "_ZZ") || !find_name(symbol))
        return text_equal(symbol, DYNAMIC_SYMBOL) ? 0 : s->st_size;
    size_t bytes = 0, function = (size_t)(find_name(symbol) - symbol);
    for (const Elf64_Sym *other = first; other < end; other++)
        if (ELF64_ST_TYPE(other->st_info) == STT_TLS &&
            strncmp(names + other->st_name, symbol, function) == 0)
            bytes += other->st_size;
    return bytes;
}

static void add_variable(module_variables *v, region_list *list, const char *symbol,
                         uintptr_t start, size_t bytes) {
    char *name = plain_name(symbol);
    text_list_add(&v->names, name);
    free(name);
    region_list_add(list, (region){v->names.items[v->names.count - 1], (char *)start, bytes});
}

// A byte by which the host's compiler notes that a shared variable's constructor has run.
static bool is_guard(const char *symbol) {
    return text_starts(symbol, "_ZGV") || text_equal(symbol, "__tls_guard");
}

static void read_symbols(module_variables *v, const host_library *library, const char *file,
                         const Elf64_Shdr *table) {
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    const char *names = file + sections[table->sh_link].sh_offset;
    const char *section_names = file + sections[header->e_shstrndx].sh_offset;
    const Elf64_Sym *first = (const void *)(file + table->sh_offset);
    const Elf64_Sym *end = first + table->sh_size / sizeof *first;
    uintptr_t shared_start = (uintptr_t)dlsym(library->handle, "emulator_anchor");
    bool traced = shared_start != 0;
    for (const Elf64_Sym *s = first; s < end; s++)
        if (text_equal(names + s->st_name, "emulator_anchor"))
            shared_start -= s->st_value;
    for (const Elf64_Sym *s = first; s < end; s++) {
        const char *name = names + s->st_name;
        if (!s->st_size || s->st_shndx == SHN_UNDEF || s->st_shndx >= header->e_shnum ||
            text_equal(name, "emulator_anchor") || text_equal(name, "emulator_kernels") ||
            is_index_symbol(name))
            continue;
        const Elf64_Shdr *section = &sections[s->st_shndx];
        bool constant = text_starts(section_names + section->sh_name, ".emulator_constant") ||
                        !(section->sh_flags & SHF_WRITE);
        if (ELF64_ST_TYPE(s->st_info) == STT_TLS && is_guard(name)) {
            // A GPU runs no such constructor, so the tracer must see none.
            if (traced) {
                add_variable(v, &v->constant, name, shared_start + s->st_value, s->st_size);
                *(char *)(shared_start + s->st_value) = 1;
            }
        } else if (ELF64_ST_TYPE(s->st_info) == STT_TLS) {
            add_variable(v, &v->shared, name, shared_start + s->st_value, s->st_size);
            size_t bytes = bytes_of_function(s, first, end, names);
            v->static_shared_bytes =
                bytes > v->static_shared_bytes ? bytes : v->static_shared_bytes;
        } else if (ELF64_ST_TYPE(s->st_info) == STT_OBJECT) {
            add_variable(v, constant ? &v->constant : &v->device, name,
                         load_address(library) + s->st_value, s->st_size);
        }
    }
}

void variables_read(module_variables *v, const host_library *library) {
    *v = (module_variables){0};
    size_t size;
    char *file = read_file(library->path, SIZE_MAX, &size, NULL);
    const Elf64_Ehdr *header = (const void *)file;
    for (int i = 0; file && i < header->e_shnum; i++) {
        const Elf64_Shdr *section = (const Elf64_Shdr *)(file + header->e_shoff) + i;
        const Elf64_Shdr *names = section - i + header->e_shstrndx;
        if (section->sh_type == SHT_SYMTAB)
            read_symbols(v, library, file, section);
        else if (text_equal(file + names->sh_offset + section->sh_name, ".rodata"))
            add_variable(v, &v->constant, "the constants", load_address(library) + section->sh_addr,
                         section->sh_size);
    }
    free(file);
    for (size_t i = 0; i < v->shared.count; i++)
        if (text_equal(v->shared.items[i].name, DYNAMIC_NAME))
            v->dynamic = &v->shared.items[i];
}

void variables_free(module_variables *v) {
    free(v->shared.items);
    free(v->device.items);
    free(v->constant.items);
    text_list_free(&v->names);
}
