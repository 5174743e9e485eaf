// Takes the place of Thrust's own, so that a kernel can use the memory of a device_vector.
#pragma once
#include "emulator_thrust.h"
#include <thrust/mr/fancy_pointer_resource.h>
#include <thrust/mr/new.h>
#include <thrust/system/cpp/pointer.h>

THRUST_NAMESPACE_BEGIN
namespace system::cpp {
typedef mr::fancy_pointer_resource<emulator_thrust_memory, pointer<void>> memory_resource;
typedef mr::fancy_pointer_resource<emulator_thrust_memory, universal_pointer<void>>
    universal_memory_resource;
typedef universal_memory_resource universal_host_pinned_memory_resource;
} // namespace system::cpp
THRUST_NAMESPACE_END
