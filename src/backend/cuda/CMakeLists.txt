backsweep_find_cuda(why_no_cuda)
if(why_no_cuda)
  message(STATUS "backsweep: building without the CUDA back end, since ${why_no_cuda}")
  backsweep_module(cuda ceilings.cpp unavailable.cpp)
  set_target_properties(backsweep_cuda PROPERTIES UNITY_BUILD OFF)
  # pip hides what CMake prints, so the program gives the reason too.
  target_compile_definitions(backsweep_cuda PRIVATE BACKSWEEP_WHY_NO_CUDA="${why_no_cuda}")
  target_link_libraries(backsweep_cuda PUBLIC backsweep_trading)
  return()
endif()

# Never built by default: it tells clang-tidy how the stand-in for this back end is compiled.
add_library(backsweep_no_cuda OBJECT EXCLUDE_FROM_ALL unavailable.cpp)
target_compile_definitions(backsweep_no_cuda PRIVATE BACKSWEEP_WHY_NO_CUDA="it is only being checked")
target_link_libraries(backsweep_no_cuda PRIVATE backsweep_trading)

# Code for 8.0 also runs on 8.6 and 8.9 (RTX 30 and 40). The driver compiles the embedded PTX for any newer card.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
# CMake knows this flag only from 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

backsweep_module(cuda
  ceilings.cu cuda_backend.cpp device.cpp gpu_check.cpp parts.cpp prices.cpp probe.cu
  columns/columns.cpp columns/folding.cpp columns/layout.cpp columns/nodes.cu
  printed/device.cpp printed/printer.cpp
  step/cycle_ptx.cpp step/kernel.cpp step/portfolio_ptx.cpp step/ptx_writer.cpp step/run_ptx.cpp step/steps.cpp
  trades/account_route.cpp trades/portfolios.cpp trades/trades.cu)
set_target_properties(backsweep_cuda PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY None)
target_compile_options(backsweep_cuda PRIVATE
                       "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;--threads=0;--default-stream=per-thread>")
target_compile_definitions(backsweep_cuda PRIVATE $<$<COMPILE_LANGUAGE:CXX>:CUDA_API_PER_THREAD_DEFAULT_STREAM>)
# The static runtime loads the driver on first use, so the same program runs where there is none.
target_link_libraries(backsweep_cuda PUBLIC backsweep_fast PRIVATE backsweep_cpu CUDA::cudart_static ${CMAKE_DL_LIBS})
