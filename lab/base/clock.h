// Clocks. The wall clock, wl_now_us, is declared in warplab.h.
#pragma once
#include "lab/warplab.h"

double thread_time_ns(void); // the CPU time of the calling thread
