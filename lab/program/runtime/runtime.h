// What the parts of an emulated program's runtime share. Work is done as soon as it is queued,
// which is one of the orders that streams allow. Only its errors and its output wait, as on a card.
#pragma once
#include "lab/emulator/machine.h"
#include "lab/estimate/schedule.h"
#include "lab/program/include/cuda_runtime_api.h"
#include "lab/program/include/emulator_launch.h"
#include "lab/program/program.h"
#include "lab/program/runtime/symbols.h"

typedef struct {
    card_model card;
    watch_level watch;
    const char *folder, *file; // where it was built, and the file that names it
    host_library library;      // the program
    host_library traced;       // only the path, which is "" if there is no such build
    machine *machine;
    schedule clocks;
    uintptr_t caller;           // where the program has made the present call
    bool host_runs_device_code; // as Thrust does here, so it may use device memory
    bool host_meets_kernels;    // by atomics, so it may use their memory while they run
} runtime_state;

// The runtime's calls get no context, so this is global.
extern runtime_state runtime;
// Of the program. They can be read even while its constructors run.
const symbol_table *program_symbols(void);

// The body of each call that the program can make. One thread at a time is in such a call. After a
// fault that has ended the context, it fails without doing anything.
#define CALL(work) call_end(call_begin((uintptr_t)__builtin_return_address(0)) ?: (work))
cudaError_t call_begin(uintptr_t caller); // returns the error that has ended the context, if any
cudaError_t call_end(cudaError_t error);
void runtime_lock(void);
void runtime_unlock(void);

// Returns `error`, and keeps the reason in case the program never asks.
cudaError_t refuse(cudaError_t error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Queued work has failed. The next wait returns the error, and so does every call after that.
void context_fail(cudaError_t error, const char *detail);
bool context_failed(void);
cudaError_t context_wait(void);
void context_restore(void);
void errors_finish(void); // reports those that the program has not looked at

// Writes a result of a call, and refuses a null pointer.
#define GIVE(pointer, value)                                                                       \
    ((pointer) ? (*(pointer) = (value), cudaSuccess) : cudaErrorInvalidValue)
