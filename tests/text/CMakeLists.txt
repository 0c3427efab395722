ambit_add_test(ambit_text_test SOURCES *.cc LIBRARIES ambit::core)
