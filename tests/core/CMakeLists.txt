ambit_add_test(ambit_core_tests SOURCES *.cc LIBRARIES ambit::core ambit_test_cases hwy::hwy)
