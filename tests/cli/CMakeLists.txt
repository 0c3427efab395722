ambit_add_test(ambit_cli_test SOURCES *.cc LIBRARIES ambit_test_support)
target_compile_definitions(ambit_cli_test PRIVATE AMBIT_BINARY="$<TARGET_FILE:ambit>")
add_dependencies(ambit_cli_test ambit)
