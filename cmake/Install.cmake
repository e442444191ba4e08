include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# In a wheel, the command goes among the scripts as it is: a Python launcher would slow every start.
if(SKBUILD)
  install(TARGETS backsweep DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  return()
endif()

# One shared library, so that a client needs neither the packages nor the CUDA toolkit that built it.
get_property(modules GLOBAL PROPERTY BACKSWEEP_MODULES)
list(REMOVE_ITEM modules backsweep_bench)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(backsweep_shared SHARED ${objects})
target_link_libraries(backsweep_shared PRIVATE ${modules})
target_compile_features(backsweep_shared INTERFACE cxx_std_20)
set_target_properties(backsweep_shared PROPERTIES OUTPUT_NAME backsweep EXPORT_NAME backsweep LINKER_LANGUAGE CXX
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  # Calls between the library's own functions are then as direct as in the command.
  target_link_options(backsweep_shared PRIVATE LINKER:-Bsymbolic-functions)
endif()

install(TARGETS backsweep)
install(TARGETS backsweep_shared EXPORT backsweep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/backsweep TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY third_party TYPE DOC PATTERN "*.js" EXCLUDE PATTERN ".*" EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/backsweep)
install(EXPORT backsweep NAMESPACE backsweep:: FILE backsweep-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(backsweep-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/backsweep-config-version.cmake DESTINATION ${package_folder})
