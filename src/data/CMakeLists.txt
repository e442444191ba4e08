find_package(date REQUIRED)
find_package(FastFloat REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

# From bytes to text, to cells, to a layout, to rows, to checked bars.
set(sources
    account.cpp text.cpp
    archives.cpp arrow.cpp files.cpp stream.cpp
    cells.cpp epochs.cpp numbers.cpp stamps.cpp
    decimal.cpp headers.cpp layout.cpp roles.cpp time_column.cpp
    frame_table.cpp local_times.cpp rows.cpp table.cpp
    demo.cpp prices.cpp read.cpp)
backsweep_module(data ${sources} json.cpp zone.cpp)
# As one file they compile faster, and the loop over cells inlines its parsers.
set_target_properties(backsweep_data PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP tables)
# GCC warns wrongly inside date's parser.
set_source_files_properties(zone.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

backsweep_embed(backsweep_data demo_series ${PROJECT_SOURCE_DIR}/assets/demo.bin)
backsweep_embed(backsweep_data arrow_helper arrow_to_csv.py)
# libarchive is loaded on first use, so only its headers are needed here.
target_include_directories(backsweep_data SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
target_link_libraries(backsweep_data PUBLIC backsweep_core
                      PRIVATE date::date-tz FastFloat::fast_float nlohmann_json::nlohmann_json ZLIB::ZLIB
                              ${CMAKE_DL_LIBS})
