if(BACKSWEEP_CUDA)
  # Installers often leave nvcc off the PATH.
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(BACKSWEEP_CUDA AND CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit)
endif()

# C++20 in device code came with CUDA 12.
if(NOT BACKSWEEP_CUDA OR NOT CUDAToolkit_FOUND OR CUDAToolkit_VERSION VERSION_LESS 12)
  message(STATUS "backsweep: building without the CUDA back end, which needs CUDA 12 or later")
  backsweep_module(cuda ceilings.cpp unavailable.cpp)
  target_link_libraries(backsweep_cuda PUBLIC backsweep_trading)
  return()
endif()

# Code for 8.0 also runs on 8.6 and 8.9 (RTX 30 and 40). The driver compiles the embedded PTX for any newer card.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)
# CMake knows this flag only from 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

backsweep_module(cuda ceilings.cu columns.cpp cuda_backend.cpp device.cpp folding.cpp layout.cpp
                 nodes.cu prices.cpp trades.cu)
set_target_properties(backsweep_cuda PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY None)
target_compile_options(backsweep_cuda PRIVATE
                       "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;--threads=0>")
# The static runtime loads the driver on first use, so the same program runs where there is none.
target_link_libraries(backsweep_cuda PUBLIC backsweep_trading PRIVATE CUDA::cudart_static)
