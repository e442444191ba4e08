backsweep_test(market SOURCES candles_test.cpp closing_times_test.cpp finer_bars_test.cpp
               negative_prices_test.cpp next_bar_test.cpp other_files_test.cpp scales_test.cpp sessions_test.cpp
               shuffle_test.cpp LIBRARIES backsweep_market)
