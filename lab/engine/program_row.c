// From what a program's run showed to the figures of its row.
#include "lab/device/occupancy.h"
#include "lab/engine/program.h"
#include "lab/engine/trace.h"
#include "lab/model/program_rows.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool counts(const wl_run *run, const kernel_total *k) {
    return variant_has_kernel(run->variant_info->name, record_get(&k->longest, "kernel"));
}

// Its longest launch is that of the kernel that takes most time.
static kernel_total sum_kernels(const wl_run *run, const observation *o) {
    kernel_total all = {0};
    double most_us = 0;
    for (const kernel_total *k = o->kernels; k < o->kernels + o->kernel_count; k++) {
        if (!counts(run, k))
            continue;
        if (all.launches == 0 || k->sums[SUM_US] > most_us) {
            all.longest = k->longest;
            most_us = k->sums[SUM_US];
        }
        all.launches += k->launches;
        all.lanes_pct += k->lanes_pct;
        for (int i = 0; i < SUMS; i++)
            all.sums[i] += k->sums[i];
        if (!*all.note)
            COPY_TEXT(all.note, k->note);
    }
    return all;
}

static wl_shape shape_of(const record *launch) {
    wl_shape shape = {0};
    char *grid = (char *)record_get(launch, "grid"), *block = (char *)record_get(launch, "block");
    for (int axis = 0; axis < 3; axis++) {
        shape.grid[axis] = (int64_t)fmin(fmax(strtod(grid, &grid), 1), axis ? 65535 : INT32_MAX);
        shape.block[axis] = (int64_t)fmin(fmax(strtod(block, &block), 1), 1024);
    }
    return shape;
}

static void spell_extent(char *text, size_t size, const int64_t extent[3]) {
    snprintf(text, size,
             extent[2] > 1   ? "%lldx%lldx%lld"
             : extent[1] > 1 ? "%lldx%lld"
                             : "%lld",
             (long long)extent[0], (long long)extent[1], (long long)extent[2]);
}

// More digits of an estimate would only be noise.
static double rounded(double us, bool estimated) {
    char text[32];
    snprintf(text, sizeof text, estimated ? "%.3g" : "%.6g", us);
    return strtod(text, NULL);
}

static void report_kernels(wl_run *run, const observation *o, bool estimated) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (const kernel_total *k = o->kernels; k < o->kernels + o->kernel_count; k++) {
        if (!counts(run, k))
            continue;
        kernel_entry entry = {.launches = k->launches, .us = rounded(k->sums[SUM_US], estimated)};
        wl_shape shape = shape_of(&k->longest);
        COPY_TEXT(entry.name, record_get(&k->longest, "kernel"));
        spell_extent(entry.grid, sizeof entry.grid, shape.grid);
        spell_extent(entry.block, sizeof entry.block, shape.block);
        fputs(ftell(stream) ? " " : "", stream);
        kernel_entry_write(stream, &entry);
    }
    fclose(stream);
    record_set(run->row, "kernels", text);
    free(text);
}

static void write_span_name(FILE *stream, const record *item) {
    const char *name = record_get(item, "kernel"), *end = name + strcspn(name, "<");
    const char *scope = memrchr(name, ':', (size_t)(end - name));
    for (name = scope ? scope + 1 : name; name < end; name++)
        fputc(isalnum((unsigned char)*name) || *name == '_' ? *name : '-', stream);
    if (record_has(item, "way"))
        fprintf(stream, record_is(item, "way", "fill") ? "%.6s" : "copy-%.6s",
                record_get(item, "way"));
}

// Streams get their lanes in the order in which they appear.
static void report_timeline(wl_run *run, const record_list *spans) {
    double first_us = INFINITY;
    for (size_t i = 0; i < spans->count; i++)
        first_us = fmin(first_us, record_number(&spans->items[i], "start_us"));
    text_list lanes = {0};
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (const record *item = spans->items; item < spans->items + spans->count; item++) {
        double start = record_number(item, "start_us") - first_us, us = record_number(item, "us");
        size_t lane = text_list_find(&lanes, record_get(item, "stream"));
        if (isnan(start + us))
            continue;
        if (lane == lanes.count)
            text_list_add(&lanes, record_get(item, "stream"));
        fprintf(stream, "%sstream%zu:", ftell(stream) ? " " : "", lane % WL_STREAMS);
        write_span_name(stream, item);
        fprintf(stream, ":%.1f:%.1f", start, start + us);
    }
    fclose(stream);
    record_set(run->row, "timeline", text);
    text_list_free(&lanes);
    free(text);
}

static kernel_usage usage_of(const wl_run *run, const record *launch) {
    kernel_usage usage = {(int)fmin(fmax(record_number(launch, "registers"), 0), 255), 0,
                          (int)fmin(fmax(record_number(launch, "shared_bytes"), 0), 1 << 20)};
    usage.blocks_per_sm = occupancy_of(&run->limits, extent_volume(shape_of(launch).block),
                                       usage.registers, usage.shared_bytes)
                              .blocks;
    return usage;
}

// A program uses shared memory if any of its kernels does, and a grade may depend on that.
static double most_shared_bytes(const wl_run *run, const observation *o) {
    double most = 0;
    for (const kernel_total *k = o->kernels; k < o->kernels + o->kernel_count; k++)
        if (counts(run, k))
            most = fmax(most, usage_of(run, &k->longest).shared_bytes);
    return most;
}

static void report_time(wl_run *run, const char *column, double us, bool estimated) {
    char name[40];
    snprintf(name, sizeof name, "%s%s", estimated ? "estimated_" : "", column);
    run_set(run, estimated && text_equal(column, "time_us") ? "estimated_us" : name,
            us > 0 ? rounded(us, estimated) : NAN);
}

// Copies of several streams may arrive in any order.
static void report_answers(wl_run *run, const record_list *answers) {
    uint64_t sum = 0;
    for (const record *a = answers->items; a < answers->items + answers->count; a++)
        sum += text_hash_string(text_hash_string(TEXT_HASH_START, record_get(a, "number")),
                                record_get(a, "hash"));
    record_setf(run->row, "answer_hash", "h%012" PRIx64, sum >> 16);
}

void program_report_times(wl_run *run, const observation *o, bool estimated) {
    kernel_total all = sum_kernels(run, o);
    run_set(run, "launches", all.launches);
    run_set(run, "bytes_in", o->copy_bytes[COPY_IN]);
    run_set(run, "bytes_out", o->copy_bytes[COPY_OUT]);
    report_answers(run, &o->answers);
    report_kernels(run, o, estimated);
    if (run->job->timeline)
        report_timeline(run, &o->spans);
    double total_us = -observation_overlap_us(o);
    for (size_t i = 0; i < o->kernel_count; i++)
        total_us += o->kernels[i].sums[SUM_US];
    for (copy_way way = 0; way < COPY_WAYS; way++)
        total_us += o->copy_us[way];
    report_time(run, "time_us", all.sums[SUM_US], estimated);
    report_time(run, "copy_in_us", o->copy_us[COPY_IN], estimated);
    report_time(run, "copy_out_us", o->copy_us[COPY_OUT], estimated);
    report_time(run, "total_us", total_us, estimated);
    if (estimated) {
        record_set(run->row, "estimated_for", engine_card(run->engine)->name);
        record_set(run->row, "estimate_note", all.note);
    } else if (all.launches > 0) {
        record_set(run->row, "timer", "cupti");
        run_set(run, "samples", 1);
    }
    kernel_usage usage = usage_of(run, &all.longest);
    wl_shape shape = shape_of(&all.longest);
    if (usage.registers > 0 && usage.blocks_per_sm > 0) {
        hardware_report_launch(run, &shape, &usage);
        run_set(run, "shared_bytes", most_shared_bytes(run, o));
    }
}

void program_report_counts(wl_run *run, const observation *o) {
    kernel_total all = sum_kernels(run, o);
    for (int i = 0; all.launches > 0 && i < SUMS; i++)
        if (i != SUM_US)
            run_set(run, sum_names[i],
                    i < SUM_US || i == SUM_INSTRUCTIONS ? rounded(all.sums[i], true)
                                                        : round(all.sums[i]));
    run_set(run, "active_lanes_pct", round(all.lanes_pct / all.sums[SUM_INSTRUCTIONS]));
    if (!(all.sums[SUM_US] > 0))
        return;
    const card_model *card = engine_card(run->engine);
    wl_shape shape = shape_of(&all.longest);
    limit_figures figures = {.launches = all.launches,
                             .active_lanes_pct = record_number(&all.longest, "active_lanes_pct"),
                             .blocks = (double)extent_volume(shape.grid),
                             .warps = ceil((double)extent_volume(shape.block) / WARP_LANES),
                             .resident_blocks = usage_of(run, &all.longest).blocks_per_sm,
                             .sms = run->limits.sms,
                             .block_start_us = card->block_ns / 1e3};
    memcpy(figures.us, all.sums, sizeof figures.us);
    finding_list own = {0};
    FOR_FINDINGS(f, &o->findings) {
        if (variant_has_kernel(run->variant_info->name, f->kernel))
            findings_add(&own, *f);
    }
    record_set(run->row, "estimated_for", card->name);
    diagnose_limits(run->row, &figures, &own);
    findings_free(&own);
}
