#include "lab/program/runtime/headers.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const OWN_FOLDERS[] = {"lab/emulator/include/", "lab/program/include/"};
// All that these have is in cuda_runtime.h, or comes before every .cu file.
static const char ALIASES[] =
    "cuda.h cuda_profiler_api.h cuda_device_runtime_api.h device_launch_parameters.h "
    "device_functions.h device_atomic_functions.h device_types.h builtin_types.h host_defines.h "
    "math_functions.h vector_types.h vector_functions.h driver_functions.h "
    "sm_20_atomic_functions.h sm_30_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h";

static bool write_header(const build_folder *folder, const char *name, const char *text,
                         failure *why) {
    char *path = text_format(HEADER_FOLDER "/%s", name);
    bool written = build_folder_write(folder, &(embedded_file){path, text}, why);
    free(path);
    return written;
}

bool headers_write(const build_folder *folder, failure *why) {
    bool good = true;
    text_list aliases = {0};
    text_list_split(&aliases, ALIASES, " ");
    for (size_t i = 0; good && i < aliases.count; i++)
        good = write_header(folder, aliases.items[i], "#include \"cuda_runtime.h\"\n", why);
    text_list_free(&aliases);
    for (size_t i = 0; i < COUNT_OF(OWN_FOLDERS); i++)
        for (const embedded_file *f = embedded_files; good && f->path; f++)
            if (text_starts(f->path, OWN_FOLDERS[i]))
                good = write_header(folder, f->path + strlen(OWN_FOLDERS[i]), f->text, why);
    return good;
}

static bool holds(const char *folder, const char *name) {
    char *path = text_format("%s/%s", folder, name);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

char *headers_folder_flag(const char *folder) {
    bool toolkit = holds(folder, "cuda_runtime.h") || holds(folder, "thrust/version.h");
    return text_format("%s%s", toolkit ? "-idirafter" : "-I", folder);
}

bool headers_write_thrust(const build_folder *folder, const text_list *flags, failure *why) {
    (void)folder, (void)flags, (void)why;
    return false;
}

void headers_add_thrust_flags(text_list *words) { (void)words; }
