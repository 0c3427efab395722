ambit_add_test(ambit_e2e_tests SOURCES *.cc
               LIBRARIES ambit::client ambit_server ambit_stubs ambit_test_support)
