// A stand-in for NVRTC 12, for testing how a toolkit is found and what its version allows. It
// compiles nothing: every kernel is an empty image that takes one pointer.
//
// Variables: STAND_IN_NVRTC_MINOR, and STAND_IN_LOG (a file that gets a line for each option).
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char IMAGE[] = "\177ELF";

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

nvrtcResult nvrtcVersion(int *major, int *minor) {
    *major = 12;
    *minor = (int)strtol(getenv("STAND_IN_NVRTC_MINOR") ?: "0", NULL, 10);
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    *count = 2;
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetSupportedArchs(int *architectures) {
    architectures[0] = 75;
    architectures[1] = 90;
    return NVRTC_SUCCESS;
}
const char *nvrtcGetErrorString(nvrtcResult result) { return "an error"; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *text, const char *name, int count,
                               const char *const *headers, const char *const *names) {
    *program = (nvrtcProgram)IMAGE;
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) { return NVRTC_SUCCESS; }
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *name) { return NVRTC_SUCCESS; }
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *name, const char **lowered) {
    *lowered = name[0] == '&' ? "Li8E" : name; // see SIGNATURE in lab/cuda/compiler.c
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    const char *path = getenv("STAND_IN_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file) {
        for (int i = 0; i < count; i++)
            fprintf(file, "%s\n", options[i]);
        fclose(file);
    }
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
    *size = 0;
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) { return NVRTC_SUCCESS; }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
    *size = sizeof IMAGE;
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image) {
    memcpy(image, IMAGE, sizeof IMAGE);
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
    *size = 0;
    return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *text) { return NVRTC_SUCCESS; }
// NOLINTEND(misc-unused-parameters)
