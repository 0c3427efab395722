ambit_add_test(ambit_allocation_tests SOURCES *.cc LIBRARIES ambit::core ambit::client ambit_test_support)
target_link_options(ambit_allocation_tests PRIVATE LINKER:--wrap=madvise)
target_compile_definitions(ambit_allocation_tests PRIVATE AMBIT_BINARY="$<TARGET_FILE:ambit>")
add_dependencies(ambit_allocation_tests ambit)
