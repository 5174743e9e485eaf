// Ties a listing to the machine code. A function calls its hooks in the same order in both, and
// each call has left a relocation in the object.
#include "lab/base/files.h"
#include "lab/estimate/gimple.h"
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { CALL_BYTES = 4 }; // from a call's relocation to the place that it returns to

bool is_hook(const char *symbol) {
    return text_starts(symbol, "__tsan_") || text_starts(symbol, "__sanitizer_cov_") ||
           text_starts(symbol, "emulator_trace_");
}

typedef struct {
    const Elf64_Sym *symbols, *symbols_end;
    const char *names;
    const Elf64_Rela *calls, *calls_end;
} object_file;

static object_file read_object(const char *file) {
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    const char *section_names = file + sections[header->e_shstrndx].sh_offset;
    object_file o = {0};
    for (const Elf64_Shdr *s = sections; s < sections + header->e_shnum; s++) {
        const char *start = file + s->sh_offset;
        if (s->sh_type == SHT_SYMTAB) {
            o.symbols = (const void *)start;
            o.symbols_end = (const void *)(start + s->sh_size);
            o.names = file + sections[s->sh_link].sh_offset;
        } else if (text_equal(section_names + s->sh_name, ".rela.text")) {
            o.calls = (const void *)start;
            o.calls_end = (const void *)(start + s->sh_size);
        }
    }
    return o;
}

// `hooks` are those of one function.
static bool place_in(gimple *l, const object_file *o, const char *function, const int *hooks,
                     int count, uintptr_t base) {
    const Elf64_Sym *f = o->symbols;
    while (f < o->symbols_end && !text_equal(o->names + f->st_name, function))
        f++;
    if (f == o->symbols_end) // the linker has dropped it
        return true;
    int placed = 0;
    for (const Elf64_Rela *call = o->calls; call < o->calls_end; call++)
        if (call->r_offset - f->st_value < f->st_size &&
            is_hook(o->names + o->symbols[ELF64_R_SYM(call->r_info)].st_name) && placed++ < count)
            l->statements[hooks[placed - 1]].code = base + call->r_offset + CALL_BYTES;
    return placed == count;
}

static int by_address(const void *a, const void *b, void *context) {
    const statement *all = context;
    uintptr_t left = all[*(const int *)a].code, right = all[*(const int *)b].code;
    return (left > right) - (left < right);
}

static int function_of(const gimple *l, int hook) {
    return l->blocks[l->statements[l->hooks[hook]].block].function;
}

bool gimple_place_hooks(gimple *l, const host_module *m) {
    size_t size;
    char *file = read_file(m->library.path, SIZE_MAX, &size, NULL);
    if (!file)
        return false;
    object_file o = read_object(file);
    bool agree = true;
    for (int first = 0, end = 0; first < l->hook_count; first = end) {
        while (end < l->hook_count && function_of(l, end) == function_of(l, first))
            end++;
        agree &= place_in(l, &o, l->functions[function_of(l, first)].symbol, l->hooks + first,
                          end - first, load_address(&m->library));
    }
    free(file);
    if (l->hook_count)
        qsort_r(l->hooks, (size_t)l->hook_count, sizeof(int), by_address, l->statements);
    return agree;
}

int gimple_hook_at(const gimple *l, uintptr_t code) {
    for (int low = 0, high = l->hook_count; low < high;) {
        int middle = (low + high) / 2;
        uintptr_t found = l->statements[l->hooks[middle]].code;
        if (found == code)
            return l->hooks[middle];
        if (found < code)
            low = middle + 1;
        else
            high = middle;
    }
    return NONE;
}
