backsweep_module(research audit.cpp choices.cpp chooser.cpp evidence.cpp folds.cpp journal.cpp overfitting.cpp
                 permutation.cpp plateau.cpp pool.cpp procedure.cpp ruler.cpp sampling.cpp search.cpp stitch.cpp
                 study.cpp symbols.cpp verdict.cpp walk_forward.cpp wander.cpp
                 cluster/task.cpp cluster/task_runner.cpp cluster/workers.cpp
                 paths/cross_validation.cpp paths/splits.cpp paths/train_totals.cpp paths/trainer.cpp
                 compare/causes.cpp compare/chart.cpp compare/compare.cpp compare/guesses.cpp compare/list_clock.cpp
                 compare/matching.cpp compare/pairing.cpp)
target_link_libraries(backsweep_research PUBLIC backsweep_engine)
target_include_directories(backsweep_research SYSTEM PRIVATE ${BoostHeaders_INCLUDE_DIR})
add_library(backsweep::research ALIAS backsweep_research)
target_link_libraries(backsweep_all INTERFACE backsweep_research)
# Boost before 1.81 derives from a class that libc++ has dropped.
target_compile_definitions(backsweep_research PRIVATE BOOST_NO_CXX98_FUNCTION_BASE=)
