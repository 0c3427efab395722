ambit_add_test(ambit_e2e_tests SOURCES *.cc
               LIBRARIES ambit::client ambit_server ambit_stubs ambit_test_cases)
target_compile_definitions(ambit_e2e_tests PRIVATE AMBIT_BINARY="$<TARGET_FILE:ambit>")
add_dependencies(ambit_e2e_tests ambit)
