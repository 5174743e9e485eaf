#include "lab/emulator/trace/symbols.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static uintptr_t load_address(const host_module *m) {
    struct link_map *map;
    dlinfo(m->library.handle, RTLD_DI_LINKMAP, (void *)&map);
    return map->l_addr;
}

// A C++ symbol ends in the length of the variable's name and that name, and perhaps in an E (of a
// namespace) or a number (for the second of its name in a function).
static char *plain_name(const char *symbol) {
    for (const char *at = symbol; text_starts(symbol, "_Z") && *at; at++) {
        char *name;
        size_t length = isdigit((unsigned char)*at) ? strtoul(at, &name, 10) : 0;
        if (!length || length > strlen(name))
            continue;
        const char *rest = name + length;
        if (!*rest || text_equal(rest, "E") || (*rest == '_' && strlen(rest) == 2))
            return text_format("%.*s", (int)length, name);
    }
    return text_copy(text_equal(symbol, "emulator_dynamic_shared") ? "dynamic shared memory"
                                                                   : symbol);
}

static void add_variable(module_variables *v, region_list *list, const char *symbol,
                         uintptr_t start, size_t bytes) {
    char *name = plain_name(symbol);
    text_list_add(&v->names, name);
    free(name);
    region_list_add(list, (region){v->names.items[v->names.count - 1], (char *)start, bytes});
}

static void read_symbols(module_variables *v, const host_module *m, const char *file,
                         const Elf64_Shdr *table) {
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    const char *names = file + sections[table->sh_link].sh_offset;
    const char *section_names = file + sections[header->e_shstrndx].sh_offset;
    const Elf64_Sym *first = (const void *)(file + table->sh_offset);
    const Elf64_Sym *end = first + table->sh_size / sizeof *first;
    uintptr_t shared_start = (uintptr_t)dlsym(m->library.handle, "emulator_anchor");
    for (const Elf64_Sym *s = first; s < end; s++)
        if (text_equal(names + s->st_name, "emulator_anchor"))
            shared_start -= s->st_value;
    for (const Elf64_Sym *s = first; s < end; s++) {
        const char *name = names + s->st_name;
        if (!s->st_size || s->st_shndx == SHN_UNDEF || s->st_shndx >= header->e_shnum ||
            text_equal(name, "emulator_anchor") || text_equal(name, "emulator_kernels"))
            continue;
        const Elf64_Shdr *section = &sections[s->st_shndx];
        bool constant = text_starts(section_names + section->sh_name, ".emulator_constant") ||
                        !(section->sh_flags & SHF_WRITE);
        if (ELF64_ST_TYPE(s->st_info) == STT_TLS)
            add_variable(v, &v->shared, name, shared_start + s->st_value, s->st_size);
        else if (ELF64_ST_TYPE(s->st_info) == STT_OBJECT)
            add_variable(v, constant ? &v->constant : &v->device, name,
                         load_address(m) + s->st_value, s->st_size);
    }
}

void variables_read(module_variables *v, const host_module *m) {
    *v = (module_variables){0};
    size_t size = (size_t)lseek(m->library.fd, 0, SEEK_END);
    char *file = allocate(size, 1);
    const Elf64_Ehdr *header = (const void *)file;
    if (pread(m->library.fd, file, size, 0) == (ssize_t)size)
        for (int i = 0; i < header->e_shnum; i++) {
            const Elf64_Shdr *section = (const Elf64_Shdr *)(file + header->e_shoff) + i;
            const Elf64_Shdr *names = section - i + header->e_shstrndx;
            if (section->sh_type == SHT_SYMTAB)
                read_symbols(v, m, file, section);
            else if (text_equal(file + names->sh_offset + section->sh_name, ".rodata"))
                add_variable(v, &v->constant, "the constants", load_address(m) + section->sh_addr,
                             section->sh_size);
        }
    free(file);
    for (size_t i = 0; i < v->shared.count; i++)
        if (text_equal(v->shared.items[i].name, "dynamic shared memory"))
            v->dynamic = &v->shared.items[i];
}

void variables_free(module_variables *v) {
    free(v->shared.items);
    free(v->device.items);
    free(v->constant.items);
    text_list_free(&v->names);
}

// ---- Lines ----

static bool run_addr2line(const host_module *m, FILE *addresses, FILE *places) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(addresses), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(places), STDOUT_FILENO);
    const char *words[] = {"addr2line", "--addresses", "--inlines", "-e", m->library.path, NULL};
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

// The number in "FOLDER/FILE:LINE (discriminator N)" if that is the kernel's file, or else -1.
static int line_in_kernel(char *place, const char *path) {
    char *colon = strrchr(place, ':');
    if (!colon)
        return -1;
    *colon = '\0';
    int line = (int)strtol(colon + 1, NULL, 10);
    return line > 0 && text_equal(basename(place), basename(path)) ? line : -1;
}

// Each address is followed by its place, and then by those of the calls that it was inlined into.
static void read_places(flow *f, const char *path, FILE *places) {
    site **next = f->sites, *s = NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, places) > 0)
        if (text_starts(line, "0x")) {
            while ((*next)->line)
                next++;
            s = *next;
            s->line = -1;
        } else if (s && s->line < 0) {
            s->line = line_in_kernel(line, path);
        }
    free(line);
    // Code that the compiler made up or moved has no line, and takes that of what follows it.
    flow_order(f);
    for (size_t i = f->count - 1; i > 0; i--)
        if (f->sites[i - 1]->line < 0)
            f->sites[i - 1]->line = f->sites[i]->line;
}

bool lines_look_up(flow *f, const host_module *m, failure *why) {
    bool found = true;
    for (size_t i = 0; i < f->count; i++)
        found &= f->sites[i]->line != 0;
    if (found)
        return true;
    FILE *addresses = fdopen(memfd_create("addresses", MFD_CLOEXEC), "w+");
    FILE *places = fdopen(memfd_create("places", MFD_CLOEXEC), "w+");
    if (addresses && places) {
        // The byte before a return address is in the call.
        for (size_t i = 0; i < f->count; i++)
            if (!f->sites[i]->line)
                fprintf(addresses, "%#lx\n",
                        (unsigned long)(f->sites[i]->code - load_address(m) - 1));
        found = fseek(addresses, 0, SEEK_SET) == 0 && run_addr2line(m, addresses, places) &&
                fseek(places, 0, SEEK_SET) == 0;
    }
    if (found)
        read_places(f, m->path, places);
    if (addresses)
        fclose(addresses);
    if (places)
        fclose(places);
    return found || failure_set(why, WL_UNAVAILABLE, "tracing needs addr2line: install binutils");
}
