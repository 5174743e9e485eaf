#include "lab/estimate/card.h"

#include "lab/base/embedded.h"
#include "lab/base/files.h"
#include "lab/base/text.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIPPED "lab/estimate/cards/"
enum { CARD_FORMAT = 2, CARD_BYTES = 64 << 10 };

typedef struct {
    const char *name;
    size_t offset, size;
    enum { AS_REAL, AS_OPTIONAL, AS_COUNT, AS_TEXT } form;
    const char *help;
    double least, most; // of a count
} entry;

#define PLACE(member) offsetof(card_model, member), sizeof((card_model *)0)->member
#define REAL(member, help)                                                                         \
    { #member, PLACE(member), AS_REAL, help }
#define NAMED(name, member, help)                                                                  \
    { name, PLACE(member), AS_REAL, help }
#define OPTIONAL(name, member, help)                                                               \
    { name, PLACE(member), AS_OPTIONAL, help }
#define TENSOR(name, type, help)                                                                   \
    OPTIONAL("tensor_" name "_issue_cycles", tensor_issue_cycles[type], help),                     \
        OPTIONAL("tensor_" name "_cycles", tensor_cycles[type], "")
#define LIMIT(member, least, most)                                                                 \
    { #member, PLACE(limits.member), AS_COUNT, "", least, most }

// clang-format off
static const entry entries[] = {
    {"name", PLACE(name), AS_TEXT, ""},
    {"device", PLACE(device), AS_TEXT, ""},
    LIMIT(sms, 1, 4096), LIMIT(threads_per_block, 32, 1024), LIMIT(threads_per_sm, 1024, 8192),
    LIMIT(blocks_per_sm, 1, 256), LIMIT(registers_per_sm, 32768, 1 << 20),
    LIMIT(shared_per_block, 16 << 10, 256 << 10), LIMIT(shared_per_sm, 16 << 10, 1 << 20),
    LIMIT(l2_bytes, 1, 0x1p40), LIMIT(texture_elements, 1, 0x1p40), LIMIT(cluster_blocks, 0, 64),
    LIMIT(cooperative, 0, 1), LIMIT(dependent_launch, 0, 1),
    REAL(clock_ghz, "of an SM under load"),
    REAL(fp32_gflop_per_s, "multiply-adds"),
    REAL(fp64_gflop_per_s, ""),
    REAL(launch_us, "an empty kernel in a graph"),
    REAL(grid_us, "the same with a block on every SM"),
    REAL(early_launch_us, "as a dependent launch"),
    REAL(cold_us, "a graph of one, after the L2 is overwritten"),
    REAL(fill_us, "a small memset in a graph"),
    REAL(device_copy_us, "a small copy on the card"),
    REAL(call_us, "the host's time for a plain launch"),
    REAL(wait_us, "launching an empty kernel and waiting for it"),
    REAL(block_ns, "between the starts of two blocks"),
    REAL(block_cycles, "until a block takes the place of one that has ended"),
    REAL(warp_cycles, "between the starts of two warps on an SM"),
    NAMED("int_issue_cycles", issue_cycles[PIPE_INT], "an SM's time for one instruction of a warp"),
    NAMED("fp32_issue_cycles", issue_cycles[PIPE_FP32], ""),
    NAMED("fp64_issue_cycles", issue_cycles[PIPE_FP64], ""),
    OPTIONAL("half_issue_cycles", issue_cycles[PIPE_HALF], ""),
    NAMED("special_issue_cycles", issue_cycles[PIPE_SPECIAL], ""),
    NAMED("shared_issue_cycles", issue_cycles[PIPE_MEMORY], ""),
    NAMED("int_cycles", result_cycles[PIPE_INT], "until its result can be used"),
    NAMED("fp32_cycles", result_cycles[PIPE_FP32], ""),
    NAMED("fp64_cycles", result_cycles[PIPE_FP64], ""),
    OPTIONAL("half_cycles", result_cycles[PIPE_HALF], ""),
    NAMED("special_cycles", result_cycles[PIPE_SPECIAL], ""),
    NAMED("shared_cycles", result_cycles[PIPE_MEMORY], ""),
    TENSOR("half", TENSOR_HALF, "the same two for an mma_sync that adds up in float"),
    TENSOR("half_sum", TENSOR_HALF_SUM, "and in half"),
    TENSOR("tf32", TENSOR_TF32, ""), TENSOR("int8", TENSOR_INT8, ""), TENSOR("double", TENSOR_DOUBLE, ""),
    REAL(shuffle_cycles, ""),
    REAL(barrier_cycles, ""),
    REAL(barrier_issue_cycles, "and for each warp that comes to it"),
    REAL(fence_cycles, ""),
    REAL(branch_cycles, "a round of a loop that is not unrolled"),
    REAL(constant_cycles, "a read of constant memory"),
    REAL(constant_repeat_cycles, "an SM's time for each further address in it"),
    REAL(l1_cycles, "a load that hits the L1"),
    REAL(l1_line_cycles, "an SM's time for each line of 128 bytes in it"),
    REAL(l2_cycles, "a load from the L2"),
    REAL(memory_cycles, "from the card's memory"),
    REAL(link_cycles, "from the host's"),
    NAMED("shared_atomic_int_cycles", shared_atomic_cycles[ATOMIC_INT], "each lane that adds to one shared address"),
    NAMED("shared_atomic_float_cycles", shared_atomic_cycles[ATOMIC_FLOAT], ""),
    NAMED("shared_atomic_double_cycles", shared_atomic_cycles[ATOMIC_DOUBLE], ""),
    NAMED("atomic_int_ns", atomic_ns[ATOMIC_INT], "each atomic on one global address"),
    NAMED("atomic_float_ns", atomic_ns[ATOMIC_FLOAT], ""),
    NAMED("atomic_double_ns", atomic_ns[ATOMIC_DOUBLE], ""),
    REAL(spread_atomic_ns, "each sector of atomics that are spread out"),
    REAL(sm_read_cycles, "one SM's time for a sector from the L2"),
    REAL(sm_write_cycles, "and to it"),
    REAL(l2_read_ns, "the L2's time for a sector of a whole line"),
    REAL(l2_write_ns, ""),
    REAL(l2_read_line_ns, "and for a line of which one word is wanted"),
    REAL(l2_write_line_ns, ""),
    REAL(l2_holds_bytes, "data up to this size stays in the L2"),
    REAL(l2_spills_bytes, "and none does from this size on"),
    REAL(l2_near_bytes, "what stays in it for one SM alone"),
    REAL(memory_gb_per_s, "reading"),
    REAL(memory_copy_gb_per_s, "reading and writing together"),
    REAL(memory_scatter_ns, "a word at a random place"),
    REAL(memory_scatter_write_ns, ""),
    REAL(link_read_gb_per_s, "a kernel that reads the host's memory"),
    REAL(link_write_gb_per_s, ""),
    REAL(link_request_ns, "a word of it at a random place"),
    NAMED("pageable_in_us", pageable[0].us, "a small copy, and the wait for it"),
    NAMED("pageable_in_gb_per_s", pageable[0].gb_per_s, "a large one"),
    NAMED("pageable_out_us", pageable[1].us, ""),
    NAMED("pageable_out_gb_per_s", pageable[1].gb_per_s, ""),
    NAMED("pinned_in_us", pinned[0].us, ""),
    NAMED("pinned_in_gb_per_s", pinned[0].gb_per_s, ""),
    NAMED("pinned_out_us", pinned[1].us, ""),
    NAMED("pinned_out_gb_per_s", pinned[1].gb_per_s, ""),
};
// clang-format on

#define FOR_ENTRIES(e) for (const entry *(e) = entries; (e) < entries + COUNT_OF(entries); (e)++)

// A count is a bool, an int or an int64_t, and the CPU is little-endian.
record card_values(const card_model *card) {
    record values = {0};
    FOR_ENTRIES(e) {
        const void *place = (const char *)card + e->offset;
        long long count = 0;
        if (e->form == AS_TEXT)
            record_set(&values, e->name, place);
        else if (e->form == AS_COUNT)
            record_setf(&values, e->name, "%lld", *(long long *)memcpy(&count, place, e->size));
        else if (e->form == AS_REAL || *(const double *)place != 0)
            record_setf(&values, e->name, "%.4g", *(const double *)place);
    }
    return values;
}

static bool take_value(card_model *card, const entry *e, const record *values, const char *file,
                       failure *why) {
    void *place = (char *)card + e->offset;
    const char *text = record_get(values, e->name);
    double number = record_number(values, e->name);
    if (!*text)
        return e->form == AS_OPTIONAL ||
               failure_set(why, WL_BAD_INPUT, "%s has no value for %s", file, e->name);
    if (e->form == AS_TEXT)
        return snprintf(place, e->size, "%s", text) >= 0;
    if (e->form != AS_COUNT) {
        *(double *)place = number;
        return (number >= 1e-6 && number <= 1e12) ||
               failure_set(why, WL_BAD_INPUT,
                           "%s: %s must be a number above 0, such as 1.5, not '%.40s'", file,
                           e->name, text);
    }
    if (!(number >= e->least && number <= e->most && number == floor(number)))
        return failure_set(why, WL_BAD_INPUT,
                           "%s: %s must be a whole number from %.0f to %.0f, not '%.40s'", file,
                           e->name, e->least, e->most, text);
    return memcpy(place, &(long long){(long long)number}, e->size);
}

static bool take_values(card_model *card, const record *values, const char *file, failure *why) {
    *card = (card_model){0};
    FOR_ENTRIES(e) {
        if (!take_value(card, e, values, file, why))
            return false;
    }
    // Most cards have worked on a pair of halves as fast as on a float.
    card->issue_cycles[PIPE_HALF] = card->issue_cycles[PIPE_HALF] ?: card->issue_cycles[PIPE_FP32];
    card->result_cycles[PIPE_HALF] =
        card->result_cycles[PIPE_HALF] ?: card->result_cycles[PIPE_FP32];
    return true;
}

char *card_text(const record *values, failure *why) {
    card_model card;
    if (!take_values(&card, values, "the calibration", why))
        return NULL;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(
        out,
        "# A card for warplab's estimates, measured by `warplab calibrate` with %s.\nformat = %d\n",
        record_get(values, "driver"), CARD_FORMAT);
    FOR_ENTRIES(e) {
        if (!*record_get(values, e->name))
            continue;
        int width = fprintf(out, "%s = %s", e->name, record_get(values, e->name));
        fprintf(out, *e->help ? "%*s # %s\n" : "\n", width < 38 ? 38 - width : 0, "", e->help);
    }
    fclose(out);
    return text;
}

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool read_line(record *values, char *line, const char *place, failure *why) {
    line = trim(strsep(&line, "#"));
    if (!*line)
        return true;
    const char *name = trim(strsep(&line, "="));
    if (!line)
        return failure_set(why, WL_BAD_INPUT,
                           "%s is not of the form name = value; `warplab calibrate` writes cards",
                           place);
    if (record_has(values, name))
        return failure_set(why, WL_BAD_INPUT, "%s gives %.40s a second time", place, name);
    record_set(values, name, trim(line));
    if (record_number(values, "format") > CARD_FORMAT)
        return failure_set(why, WL_BAD_INPUT, "%s: this card is of a later format: update warplab",
                           place);
    text_list names = {0};
    text_list_add(&names, "format");
    FOR_ENTRIES(e) { text_list_add(&names, e->name); }
    bool known = text_list_find(&names, name) < names.count;
    if (!known) {
        const char *nearest = text_nearest(name, (const char *const *)names.items, names.count);
        failure_set(why, WL_BAD_INPUT, "%s has the unknown name '%.40s'%s%s", place, name,
                    nearest ? ", which may be meant as " : "", nearest ? nearest : "");
    }
    text_list_free(&names);
    return known;
}

static bool parse(card_model *card, const char *text, const char *file, failure *why) {
    record values = {0};
    bool good = true;
    for (int number = 1; good && *text; number++) {
        size_t length = strcspn(text, "\r\n");
        char *line = strndup(text, length), *place = text_format("%s, line %d", file, number);
        good = read_line(&values, line, place, why);
        text += length + (text_starts(text + length, "\r\n") ? 2 : text[length] != '\0');
        free(line);
        free(place);
    }
    good = good && take_values(card, &values, file, why);
    record_free(&values);
    return good;
}

bool card_load(card_model *card, const char *name, failure *why) {
    text_list shipped = {0};
    for (const embedded_file *f = embedded_files; f->path; f++) {
        if (!text_starts(f->path, SHIPPED))
            continue;
        char *stem = strndup(basename(f->path), strcspn(basename(f->path), "."));
        bool wanted = strcasecmp(stem, name) == 0;
        text_list_add(&shipped, stem);
        free(stem);
        if (wanted) {
            text_list_free(&shipped);
            return parse(card, f->text, name, why);
        }
    }
    char *names = text_list_join(&shipped, ", "), *text = NULL;
    if (strpbrk(name, "./") || access(name, F_OK) == 0)
        text = read_text_file(name, CARD_BYTES, why);
    else
        failure_set(why, WL_BAD_INPUT,
                    "unknown card '%.60s'; choose %s, or a file from `warplab calibrate`", name,
                    names);
    bool good = text && parse(card, text, name, why);
    free(text);
    free(names);
    text_list_free(&shipped);
    return good;
}

bool card_for_device(card_model *card, const char *device_name) {
    for (const embedded_file *f = embedded_files; f->path; f++)
        if (text_starts(f->path, SHIPPED) && parse(card, f->text, f->path, NULL) &&
            text_equal(card->device, device_name))
            return true;
    return false;
}
