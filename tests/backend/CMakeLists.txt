# The cases are compiled in, so that the test program runs by itself on another machine.
add_library(backend_cases STATIC)
foreach(name account calendar costs exits indicators metrics money orders portfolios signals statements ties timeframes)
  backsweep_embed(backend_cases ${name}_cases cases/${name}.txt)
endforeach()

backsweep_test(backend
  SOURCES ../support/difference.cpp ../support/random_bars.cpp ../support/random_recipe.cpp
          ../support/random_strategy.cpp ../support/scenario.cpp
          every_backend.cpp text_case.cpp
          accounts_test.cpp cases_test.cpp devices_test.cpp look_ahead_test.cpp negative_prices_test.cpp
          parity_test.cpp pine_operations_test.cpp portfolios_test.cpp promises_test.cpp shares_test.cpp
          shortcuts_test.cpp steps_test.cpp sweeps_test.cpp windows_test.cpp
  LIBRARIES backend_cases backsweep_cpu backsweep_data backsweep_gpus backsweep_reference simulated_device)

if(CMAKE_CUDA_COMPILER)
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH toolkit)
  target_sources(backend_tests PRIVATE ptx_test.cpp)
  target_compile_definitions(backend_tests PRIVATE BACKSWEEP_PTXAS="${toolkit}/ptxas")
endif()
