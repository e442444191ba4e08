backsweep_module(engine auto_backend.cpp checkpoint.cpp collector.cpp combinations.cpp evaluate.cpp filter.cpp
                 fingerprint.cpp merge.cpp meter.cpp names.cpp pacer.cpp parity.cpp pass.cpp record_file.cpp rows.cpp
                 setup.cpp shards.cpp strategy.cpp survey.cpp sweep.cpp sweeper.cpp tally.cpp verifier.cpp warnings.cpp)
target_link_libraries(backsweep_engine PRIVATE ZLIB::ZLIB)
target_compile_definitions(backsweep_engine PRIVATE BACKSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(backsweep_engine PUBLIC backsweep_core backsweep_market backsweep_language backsweep_plan
                                              backsweep_reference backsweep_cpu backsweep_cuda)
add_library(backsweep::engine ALIAS backsweep_engine)

# The engine with the file readers.
add_library(backsweep_all INTERFACE)
target_link_libraries(backsweep_all INTERFACE backsweep_engine backsweep_data)
add_library(backsweep::backsweep ALIAS backsweep_all)
