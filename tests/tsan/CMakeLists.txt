# What a test that links gRPC needs under ThreadSanitizer. In other builds it only tells the linter its
# flags.
add_library(ambit_tsan OBJECT EXCLUDE_FROM_ALL grpc_ordering.cc planted_race_test.cc)
target_link_libraries(ambit_tsan PRIVATE GTest::gtest)
if(AMBIT_SANITIZE STREQUAL thread)
  target_link_libraries(sdk_test PRIVATE ambit_tsan)
  target_link_libraries(ambit_recovery_test PRIVATE ambit_tsan)
endif()
