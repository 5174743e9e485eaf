// The GPU device. It opens the driver, NVRTC and cuBLAS when first needed, so the program starts
// without them. A build without the toolkit's headers has absent.c in its place.
#pragma once
#include "lab/base/record.h"
#include "lab/device/device.h"

// `ordinal` counts the cards that CUDA_VISIBLE_DEVICES shows; -1 takes the one with the most SMs.
// Sets `cublas` and `managed` in the description, as client_device has them, and `architecture`
// (90 for sm_90) and `driver_version`.
device *cuda_open(int ordinal, record *description, failure *why);
// Adds each card, or one entry that says why there is none: see client_list_devices.
void cuda_list(record_list *devices);
// Compiles for sm_90, with no card or driver, only to see whether NVRTC takes the source. Leaves
// `why` alone if it does, and if there is no NVRTC.
void cuda_try_compile(const kernel_source *source, failure *why);
// Fills the cache as the card of this description would, without opening it.
void cuda_compile_ahead(const record *description, const kernel_source *source);
// The PTX or else the cubin, which the caller frees; or NULL. Needs no card or driver.
char *cuda_compile_code(const kernel_source *source, int architecture, bool ptx, size_t *size,
                        failure *why);
