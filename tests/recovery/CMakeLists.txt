ambit_add_test(ambit_recovery_test SOURCES *.cc LIBRARIES ambit::client ambit_stubs ambit_test_support)
target_compile_definitions(ambit_recovery_test PRIVATE AMBIT_BINARY="$<TARGET_FILE:ambit>")
add_dependencies(ambit_recovery_test ambit)
