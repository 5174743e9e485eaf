#include "lab/program/runtime/headers.h"

#include "lab/program/source.h"
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const OWN_FOLDERS[] = {"lab/emulator/include/", "lab/program/include/"};
// Each header, and then those whose content it has.
static const char *const ALIASES[] = {
    "nvToolsExt.h nvtx3/nvToolsExt.h",
    "cuda_pipeline.h cuda_pipeline_primitives.h",
    "cub/cub.cuh cub/block/block_reduce.cuh cub/block/block_scan.cuh cub/block/block_load.cuh "
    "cub/block/block_store.cuh cub/warp/warp_reduce.cuh cub/warp/warp_scan.cuh "
    "cub/device/device_reduce.cuh cub/device/device_scan.cuh",
    "cuda_runtime.h cuda.h cuda_profiler_api.h cuda_device_runtime_api.h "
    "device_launch_parameters.h "
    "device_functions.h device_atomic_functions.h device_types.h builtin_types.h host_defines.h "
    "math_functions.h vector_types.h vector_functions.h driver_functions.h "
    "channel_descriptor.h surface_types.h texture_fetch_functions.h sm_20_atomic_functions.h "
    "sm_30_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h",
};

// The compiler may find the toolkit's own, whose errors would not tell what is lacking.
static const char LACKING[] =
    "cublas.h cublasXt.h cufft.h cufftXt.h "
    "cusparse.h cusparse_v2.h cusolverDn.h cusolverSp.h cudnn.h npp.h nccl.h nvrtc.h nvml.h "
    "cuda_fp8.h cuda_gl_interop.h";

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
    for (size_t k = 0; k < COUNT_OF(ALIASES); k++) {
        text_list_split(&aliases, ALIASES[k], " ");
        char *text = text_format("#include <%s>\n", aliases.items[0]);
        for (size_t i = 1; good && i < aliases.count; i++)
            good = write_header(folder, aliases.items[i], text, why);
        free(text);
        text_list_free(&aliases);
    }
    text_list_split(&aliases, LACKING, " ");
    for (size_t i = 0; good && i < aliases.count; i++) {
        char *text = text_format("#pragma GCC error \"%s: No such file\"\n", aliases.items[i]);
        good = write_header(folder, aliases.items[i], text, why);
        free(text);
    }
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
    return text_format("%s%s", is_toolkit_folder(folder) ? "-idirafter" : "-I", folder);
}

// ---- Thrust ----

// The folder that has thrust/, or NULL. The caller frees it.
static char *find_thrust(const text_list *flags) {
    text_list places = {0};
    for (size_t i = 0; i < flags->count; i++)
        if (text_starts(flags->items[i], "-I"))
            text_list_add(&places, flags->items[i] + 2);
    const char *roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"),
                           "/usr/local/cuda",   "/opt/cuda",         "/usr"};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        char *folders = text_format("%s/include/cccl\n%s/include", roots[i] ?: "", roots[i] ?: "");
        if (roots[i])
            text_list_split(&places, folders, "\n");
        free(folders);
    }
    char *found = NULL;
    for (size_t i = 0; i < places.count && !found; i++)
        found = holds(places.items[i], "thrust/version.h") ? realpath(places.items[i], NULL) : NULL;
    text_list_free(&places);
    return found;
}

// Thrust must not take the compiler for NVIDIA's, so each of its headers is entered through this.
static const char DISGUISE[] =
    "#pragma push_macro(\"__CUDACC__\")\n#pragma push_macro(\"__NVCC__\")\n"
    "#pragma push_macro(\"__CUDA_ARCH__\")\n"
    "#undef __CUDACC__\n#undef __NVCC__\n#undef __CUDA_ARCH__\n"
    "#include \"emulator_thrust.h\"\n#include_next <%s>\n"
    "#pragma pop_macro(\"__CUDACC__\")\n#pragma pop_macro(\"__NVCC__\")\n"
    "#pragma pop_macro(\"__CUDA_ARCH__\")\n";

char *headers_write_thrust(const build_folder *folder, const text_list *flags, failure *why) {
    char *library = find_thrust(flags);
    if (!library)
        return NULL;
    char *pattern = text_format("%s/{thrust/{.,iterator,random,detail}/*.h,cuda/std/*}", library);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE | GLOB_MARK, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = found.gl_pathv[i] + strlen(library) + 1;
        char *text = text_format(DISGUISE, name);
        if (!text_ends(name, "/"))
            write_header(folder, name, text, why);
        free(text);
    }
    globfree(&found);
    free(pattern);
    return library;
}
