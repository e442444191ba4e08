find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

set(sources
    columns/column_feed.cpp columns/gap_tests.cpp columns/linear_filters.cpp columns/masks.cpp columns/schedule.cpp
    columns/smooth.cpp columns/tile_runner.cpp step/code.cpp step/compiled.cpp step/vector_registers.cpp
    trades/account_lanes.cpp trades/account_route.cpp trades/host_tape.cpp trades/section.cpp trades/shared_trades.cpp
    cpu_backend.cpp)
set(portfolio_sources
    portfolio/accounts.cpp portfolio/cross_sections.cpp portfolio/feed.cpp portfolio/formulas.cpp
    portfolio/panel_filler.cpp portfolio/rows_alike.cpp portfolio/sorter.cpp portfolio/symbol_columns.cpp
    portfolio/quick/grouping.cpp portfolio/quick/routes.cpp portfolio/quick/symbols.cpp portfolio/quick/unit_values.cpp)
set(compiler_sources step/machine_code.cpp step/step_assembler.cpp)
# The rest have instruction sets or options of their own.
backsweep_module(cpu ${sources} ${portfolio_sources} ${compiler_sources} kernels.cpp trades/market_route.cpp
                 trades/quick_rows.cpp)
set_target_properties(backsweep_cpu PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP rows)
set_source_files_properties(${portfolio_sources} PROPERTIES UNITY_GROUP portfolios)
set_source_files_properties(${compiler_sources} PROPERTIES UNITY_GROUP compiler)
target_link_libraries(backsweep_cpu PUBLIC backsweep_fast PRIVATE hwy::hwy TBB::tbb)
if(xbyak_FOUND)
  target_link_libraries(backsweep_cpu PRIVATE xbyak::xbyak)
endif()
# Pairing the simulator's scalars into vectors only adds shuffles and stalled loads.
set_source_files_properties(trades/market_route.cpp trades/quick_rows.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
