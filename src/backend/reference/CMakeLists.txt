backsweep_module(reference account.cpp admission.cpp agreement.cpp backend.cpp carried_scale.cpp decider.cpp
                 evaluator.cpp formulas.cpp joint_signals.cpp matcher.cpp metrics.cpp portfolio.cpp signals.cpp
                 simulator.cpp trader.cpp)
target_link_libraries(backsweep_reference PUBLIC backsweep_trading)
