backsweep_module(trading
  route.cpp terms.cpp
  account/account.cpp account/log.cpp account/matcher.cpp account/order_book.cpp account/placer.cpp account/runs.cpp
  account/score.cpp account/simulator.cpp account/tables.cpp account/watch.cpp
  account/portfolio/admission.cpp account/portfolio/cells.cpp account/portfolio/decider.cpp
  account/portfolio/simulator.cpp account/portfolio/waiting_orders.cpp)
target_link_libraries(backsweep_trading PUBLIC backsweep_plan)
