# A project of its own, which uses an installed backsweep. docs/install.md says how to build it.
cmake_minimum_required(VERSION 3.22)
project(best_crossover LANGUAGES CXX)

find_package(backsweep 0.1 REQUIRED)

add_executable(best_crossover best_crossover.cpp)
target_link_libraries(best_crossover PRIVATE backsweep::backsweep)
