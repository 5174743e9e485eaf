#include "lab/program/runtime/symbols.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include "lab/emulator/variables.h"
#include <elf.h>

static void read_table(symbol_table *table, const Elf64_Shdr *section, uintptr_t base) {
    const char *object = table->object, *file = "";
    const Elf64_Ehdr *header = (const void *)object;
    const Elf64_Shdr *sections = (const void *)(object + header->e_shoff);
    const char *names = object + sections[section->sh_link].sh_offset;
    const char *section_names = object + sections[header->e_shstrndx].sh_offset;
    const Elf64_Sym *first = (const void *)(object + section->sh_offset);
    size_t count = section->sh_size / sizeof *first;
    table->items = allocate(count, sizeof *table->items);
    for (const Elf64_Sym *s = first; s < first + count; s++) {
        int type = ELF64_ST_TYPE(s->st_info);
        if (type == STT_FILE)
            file = names + s->st_name;
        if (!s->st_size || s->st_shndx == SHN_UNDEF || s->st_shndx >= header->e_shnum ||
            is_index_symbol(names + s->st_name))
            continue;
        const Elf64_Shdr *home = &sections[s->st_shndx];
        const char *home_name = section_names + home->sh_name;
        bool writable = home->sh_flags & SHF_WRITE && !text_starts(home_name, ".data.rel.ro");
        table->items[table->count++] = (symbol){names + s->st_name,
                                                home_name,
                                                file,
                                                type == STT_TLS ? NULL : (char *)base + s->st_value,
                                                s->st_value,
                                                s->st_size,
                                                type == STT_FUNC  ? SYMBOL_FUNCTION
                                                : type == STT_TLS ? SYMBOL_SHARED
                                                : writable        ? SYMBOL_VARIABLE
                                                                  : SYMBOL_CONSTANT};
    }
}

symbol_table symbols_read(const host_library *library) {
    size_t size;
    symbol_table table = {.object = read_file(library->path, SIZE_MAX, &size, NULL)};
    const Elf64_Ehdr *header = (const void *)table.object;
    for (int i = 0; header && i < header->e_shnum; i++) {
        const Elf64_Shdr *section = (const Elf64_Shdr *)(table.object + header->e_shoff) + i;
        if (section->sh_type == SHT_SYMTAB && !table.items)
            read_table(&table, section, load_address(library));
    }
    return table;
}

symbol *symbol_holding(const symbol_table *table, const void *address) {
    FOR_SYMBOLS(s, table) {
        if (s->start && (uintptr_t)address - (uintptr_t)s->start < s->bytes)
            return s;
    }
    return NULL;
}

symbol *symbol_named(const symbol_table *table, const char *name, const char *file) {
    symbol *found = NULL;
    FOR_SYMBOLS(s, table) {
        if (text_equal(s->name, name) && (!found || text_equal(s->file, file)))
            found = s;
    }
    return found;
}

bool symbol_is_managed(const symbol *s) { return text_starts(s->section, ".emulator_managed"); }
