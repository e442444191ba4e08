backsweep_test(language
  SOURCES catalog_test.cpp compile_test.cpp constants_test.cpp errors_test.cpp grid_test.cpp portfolio_test.cpp prelude_test.cpp
  LIBRARIES backsweep_language backsweep_reference)
target_compile_definitions(language_tests PRIVATE BACKSWEEP_DOCS="${PROJECT_SOURCE_DIR}/docs")
