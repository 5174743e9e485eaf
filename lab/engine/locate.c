// Finds the wrong elements for an experiment whose `compare` does not call wl_differs. That hook is
// then the only judge, so it is shown other answers: first to find one that is right, and then to
// find how far from that an element may be.
#include "lab/engine/run.h"
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Copies of the arrays of an answer, by their position in the problem. The others are NULL.
typedef struct {
    char *arrays[MOST_ARRAYS];
} answer;

static bool save(const problem *p, answer *to) {
    for (size_t i = 0; i < p->array_count; i++) {
        const array *a = &p->arrays[i];
        if (!array_is_answer(a))
            continue;
        to->arrays[i] = malloc(a->bytes + 1);
        if (!to->arrays[i])
            return false;
        memcpy(to->arrays[i], a->answer, a->bytes);
    }
    return true;
}

static void restore(problem *p, const answer *from) {
    for (size_t i = 0; i < p->array_count; i++)
        if (from->arrays[i])
            memcpy(p->arrays[i].answer, from->arrays[i], p->arrays[i].bytes);
}

// Most experiments keep their reference in a host-only array that is as long as the output.
static bool take_reference(wl_run *run, const answer *given) {
    problem *p = run->problem;
    const array *end = p->arrays + p->array_count;
    for (const array *a = p->arrays; a < end; a++)
        for (const array *kept = p->arrays; array_is_answer(a) && kept < end; kept++) {
            if (kept->info.role != WL_HOST_ONLY || array_length(kept) != array_length(a))
                continue;
            for (int64_t i = 0; i < array_length(a); i++)
                element_set(a->info.type, a->answer, i, array_element(kept, kept->host, i));
            if (check_accepts(run))
                return true;
            restore(p, given);
        }
    return false;
}

static bool take_cpu_version(wl_run *run) {
    problem_reset_answers(run->problem);
    return run->experiment->cpu && run->experiment->cpu(run) == 1 && check_accepts(run);
}

static bool further_than(element_value is, element_value should, double share) {
    return is != should && !(cabsl(is - should) <= share * fmaxl(cabsl(should), DBL_MIN));
}

// Puts right each given element that is off by more than a share of its value, or only notes it.
static void mend(wl_run *run, const answer *given, const answer *right, double share, bool note) {
    restore(run->problem, given);
    for (size_t k = 0; k < run->problem->array_count; k++) {
        const array *a = &run->problem->arrays[k];
        for (int64_t i = 0; given->arrays[k] && i < array_length(a); i++) {
            element_value is = array_element(a, given->arrays[k], i);
            element_value should = array_element(a, right->arrays[k], i);
            // Both may have left an element unwritten that `compare` does not look at.
            if (!further_than(is, should, share) || isnan(creall(should)))
                continue;
            if (note)
                wl_differs_long(run, a->info.name, i, is, should);
            else
                element_set(a->info.type, a->answer, i, should);
        }
    }
}

// The largest share, to a factor of two, by which elements can be off in an answer that passes.
static double largest_accepted_share(wl_run *run, const answer *given, const answer *right) {
    int accepted = -64, refused = 64; // powers of two
    while (refused - accepted > 1 && run_keep_going(run)) {
        int middle = (accepted + refused) / 2;
        mend(run, given, right, ldexp(1, middle), false);
        *(check_accepts(run) ? &accepted : &refused) = middle;
    }
    return ldexp(1, accepted);
}

void locate_differences(wl_run *run) {
    problem *p = run->problem;
    answer given = {0}, right = {0};
    if (save(p, &given)) {
        if ((take_reference(run, &given) || take_cpu_version(run)) && save(p, &right))
            mend(run, &given, &right, largest_accepted_share(run, &given, &right), true);
        restore(p, &given);
    }
    for (size_t i = 0; i < p->array_count; i++) {
        free(given.arrays[i]);
        free(right.arrays[i]);
    }
}
