#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace backsweep::cuda {

/// Null if there is none. The driver is not linked, so that the program also starts without one.
template <class Function>
Function* find_driver_function(const char* name) {
  static void* const kDriver = dlopen("libcuda.so.1", RTLD_NOW);
  return kDriver == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(kDriver, name));
}

}  // namespace backsweep::cuda
