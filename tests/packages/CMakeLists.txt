find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# test_pip.py builds the project three more times, so .ci/run runs it, with a compiler cache.
add_test(NAME packages.cmake COMMAND Python3::Interpreter -B -m unittest test_cmake
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(packages.cmake PROPERTIES TIMEOUT 600
                     ENVIRONMENT "BACKSWEEP_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}")

# Not built: it gives clang-tidy and editors the example's flags.
add_executable(best_crossover EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/cpp/best_crossover.cpp)
target_link_libraries(best_crossover PRIVATE backsweep::backsweep)
