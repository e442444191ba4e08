backsweep_module(reference account.cpp admission.cpp agreement.cpp backend.cpp carried_scale.cpp decider.cpp
                 evaluator.cpp formulas.cpp joint_signals.cpp matcher.cpp metrics.cpp portfolio.cpp signals.cpp
                 simulator.cpp trader.cpp
                 pine/book.cpp pine/exits.cpp pine/filler.cpp pine/matcher.cpp pine/next_orders.cpp pine/position.cpp
                 pine/readings.cpp pine/simulator.cpp)
target_link_libraries(backsweep_reference PUBLIC backsweep_trading)
