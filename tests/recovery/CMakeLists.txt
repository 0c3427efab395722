ambit_add_test(ambit_recovery_test SOURCES *.cc LIBRARIES ambit::client ambit_wire ambit_stubs
               ambit_test_support)
target_compile_definitions(ambit_recovery_test PRIVATE AMBIT_BINARY="$<TARGET_FILE:ambit>")
add_dependencies(ambit_recovery_test ambit)

# The same again, without shared memory.
if(NOT AMBIT_SANITIZE)
  gtest_discover_tests(
    ambit_recovery_test TEST_PREFIX Wire. TEST_FILTER -FullServerTest.*:SharedMemory*
    TEST_LIST wire_recovery_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT AMBIT_TEST_WIRE=1)
endif()
