find_package(CLI11 REQUIRED)

add_subdirectory(bench)

add_executable(backsweep account_files.cpp arguments.cpp bench_command.cpp closing.cpp command_line.cpp commands.cpp
                         completion.cpp completion_command.cpp inputs.cpp listings.cpp main.cpp messages.cpp
                         outputs.cpp research_commands.cpp sweep.cpp traded_data.cpp)
set_target_properties(backsweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(backsweep PRIVATE backsweep::backsweep backsweep_bench backsweep_html backsweep_report
                                        CLI11::CLI11)
backsweep_unity(backsweep)
# Optimising the parser would triple its compile time to save a millisecond or two.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
