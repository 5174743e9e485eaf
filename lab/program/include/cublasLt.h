// Of cuBLASLt there is only the handle, which programs make even where they do not use it.
#pragma once
#pragma GCC system_header
#include "cublas_v2.h"

typedef cublasHandle_t cublasLtHandle_t;
#define cublasLtCreate cublasCreate
#define cublasLtDestroy cublasDestroy
