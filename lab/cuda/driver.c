#include "lab/cuda/driver.h"

#include "lab/base/text.h"
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

bool library_function(void *library, const char *symbol, void *pointer) {
    void *address = dlsym(library, symbol);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

// NVIDIA's installer uses lib64, and conda targets/*/lib.
static void *library_under(const char *root, const char *file) {
    if (!root || !*root)
        return NULL;
    char *pattern = text_format("%s/{lib64,lib,targets/*/lib}/%s", root, file);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    void *library = NULL;
    for (size_t i = 0; !library && i < found.gl_pathc; i++)
        library = dlopen(found.gl_pathv[i], RTLD_NOW);
    globfree(&found);
    free(pattern);
    return library;
}

void *toolkit_library(const char *name, int major) {
    char *file = text_format("%s.%d", name, major);
    void *library = library_under(getenv("CUDA_HOME"), file)
                        ?: library_under(getenv("CUDA_PATH"), file) ?: dlopen(file, RTLD_NOW);
    const char *roots[] = {WARPLAB_CUDA_INCLUDE "/..", getenv("CONDA_PREFIX"), "/usr/local/cuda",
                           "/opt/cuda"};
    for (size_t i = 0; !library && i < COUNT_OF(roots); i++)
        library = library_under(roots[i], file);
    free(file);
    return library;
}

// Links are followed, since conda's lib/ only points into the toolkit.
char *library_folder(void *symbol) {
    Dl_info info = {0};
    char *path = dladdr(symbol, &info) ? realpath(info.dli_fname, NULL) : NULL;
    if (!path)
        return text_copy(".");
    *strrchr(path, '/') = '\0';
    return path;
}

static bool ends_context(CUresult result) {
    enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721 }; // older headers lack these
    int code = (int)result;
    return (code >= CUDA_ERROR_HARDWARE_STACK_ERROR && code <= CUDA_ERROR_LAUNCH_FAILED) ||
           code == CUDA_ERROR_ASSERT || code == CUDA_ERROR_ILLEGAL_ADDRESS ||
           code == CUDA_ERROR_LAUNCH_TIMEOUT || code == CUDA_ERROR_ECC_UNCORRECTABLE ||
           code == CUDA_ERROR_EXTERNAL_DEVICE || code == CONTAINED || code == TENSOR_MEMORY_LEAK ||
           code == CUDA_ERROR_UNKNOWN;
}

bool driver_check(const driver *cu, CUresult result, const char *what, failure *why) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *name = NULL, *text = NULL;
    cu->error_name(result, &name);
    cu->error_text(result, &text);
    // A kernel's fault surfaces in whichever call comes next.
    if (result == CUDA_ERROR_LAUNCH_TIMEOUT)
        return failure_set(why, WL_FAULT,
                           "%s stopped a kernel that ran for too long: choose a smaller problem%s",
                           cu->watchdog ? "the display's watchdog" : "the driver's watchdog",
                           cu->watchdog ? ", or a card that drives no display" : "");
    bool fault = ends_context(result);
    return failure_set(why, fault ? WL_FAULT : WL_INVALID, "%s: %s (%s)",
                       fault && result != CUDA_ERROR_UNKNOWN ? "the kernel crashed" : what,
                       text ? text : "an unknown error", name ? name : "no name");
}

bool driver_open(driver *cu, failure *why) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    PFN_cuDriverGetVersion_v2020 get_version;
    if (!library || !library_function(library, "cuDriverGetVersion", &get_version))
        return failure_set(why, WL_UNAVAILABLE,
                           "no NVIDIA driver is installed (libcuda.so.1 was not found)");
    if (get_version(&cu->version) != CUDA_SUCCESS)
        return failure_set(why, WL_UNAVAILABLE,
                           "libcuda.so.1 is only the toolkit's stub of a driver");
    if (cu->version < 12000)
        return failure_set(why, WL_UNAVAILABLE,
                           "the driver supports CUDA %d.%d, and 12.0 or newer is needed",
                           cu->version / 1000, cu->version % 1000 / 10);
    const struct {
        const char *symbol;
        void *pointer;
    } functions[] = {
#define X(member, name, suffix, release) {#name #suffix, &cu->member},
        DRIVER_FUNCTIONS(X)
#undef X
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!library_function(library, functions[i].symbol, functions[i].pointer))
            return failure_set(why, WL_UNAVAILABLE, "the driver has no %s", functions[i].symbol);

    CUresult result = cu->init(0);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (result == CUDA_ERROR_NO_DEVICE && visible)
        return failure_set(why, WL_UNAVAILABLE, "CUDA_VISIBLE_DEVICES='%s' shows no GPU", visible);
    return driver_check(cu, result, "the driver did not start", why);
}
