find_package(GTest REQUIRED)
include(GoogleTest)

# backsweep_test(NAME SOURCES file... LIBRARIES target...) makes the test program NAME_tests.
# Its files compile as one, since GoogleTest's headers are most of the cost of each.
function(backsweep_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_tests ${arg_SOURCES})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O0)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

foreach(folder data market language plan backend engine research html bench cli)
  add_subdirectory(${folder})
endforeach()
if(BACKSWEEP_PYTHON)
  add_subdirectory(python)
endif()
