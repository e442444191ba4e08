find_package(date REQUIRED)
# Where GNU's libiconv is installed beside the C library's, as in a conda environment, its header hides the other.
find_library(BACKSWEEP_LIBICONV iconv)
if(BACKSWEEP_LIBICONV)
  set(Iconv_IS_BUILT_IN OFF)
endif()
find_package(Iconv REQUIRED)
find_package(FastFloat REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

# From bytes to text, to cells, to a layout, to rows, to checked bars.
set(sources
    limits.cpp read_log.cpp numbers.cpp text.cpp
    containers/archives.cpp containers/arrow.cpp containers/encoding.cpp containers/files.cpp
    containers/stream.cpp
    times/epochs.cpp times/stamps.cpp
    tables/cells.cpp tables/decimal.cpp tables/headers.cpp tables/layout.cpp tables/roles.cpp tables/time_column.cpp
    tables/rate_column.cpp tables/role_advice.cpp tables/row_faults.cpp
    tables/frame_table.cpp tables/local_times.cpp tables/parsed_block.cpp tables/rows.cpp tables/table.cpp
    tables/column_readings.cpp tables/symbol_column.cpp tables/wide_headers.cpp tables/wide_layout.cpp
    tables/wide_rows.cpp)
set(later_sources
    sources.cpp symbol_names.cpp actions.cpp bar_draft.cpp blanks.cpp prices.cpp rates.cpp trades.cpp
    demo.cpp demo_universe.cpp fundings.cpp symbol_lists.cpp trade_list.cpp read.cpp universe.cpp
    universe_warnings.cpp)
backsweep_module(data ${sources} ${later_sources} containers/json.cpp times/zone.cpp)
# As two files they compile faster, and the loop over cells inlines its parsers.
set_target_properties(backsweep_data PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP tables)
set_source_files_properties(${later_sources} PROPERTIES UNITY_GROUP bars)
# In code for a shared library, GCC otherwise inlines no function that another file can call.
target_compile_options(backsweep_data PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
# GCC warns wrongly inside date's parser.
set_source_files_properties(times/zone.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

backsweep_embed(backsweep_data demo_series ${PROJECT_SOURCE_DIR}/assets/demo.bin)
backsweep_embed(backsweep_data arrow_helper containers/arrow_to_csv.py)
# libarchive is loaded on first use, so only its headers are needed here.
target_include_directories(backsweep_data SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
# On macOS its bare name finds the system's copy, which lacks zstd.
if(NOT BACKSWEEP_LIBARCHIVE)
  set(BACKSWEEP_LIBARCHIVE $<IF:$<PLATFORM_ID:Darwin>,${LibArchive_LIBRARY},libarchive.so.13>)
endif()
target_compile_definitions(backsweep_data PRIVATE BACKSWEEP_LIBARCHIVE="${BACKSWEEP_LIBARCHIVE}")
target_link_libraries(backsweep_data PUBLIC backsweep_core
                      PRIVATE date::date Iconv::Iconv FastFloat::fast_float nlohmann_json::nlohmann_json ZLIB::ZLIB
                              ${CMAKE_DL_LIBS})
