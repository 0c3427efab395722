# The oracle, generators and helpers. They link nothing of the product, so that they can judge it.
file(GLOB sources CONFIGURE_DEPENDS *.cc ../generators/*.cc ../oracle/*.cc)
list(FILTER sources EXCLUDE REGEX "/oracle/level[^/]*$") # These need CGAL: see tests/level.
add_library(ambit_test_support STATIC ${sources})
target_include_directories(ambit_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(ambit_test_support
                           PRIVATE AMBIT_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(ambit_test_support PUBLIC GTest::gtest Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS ../cases/*.cc)
add_library(ambit_test_cases STATIC ${sources})
target_compile_options(ambit_test_cases PRIVATE -O0) # As for any test's body.
target_link_libraries(ambit_test_cases PUBLIC ambit_test_support)
