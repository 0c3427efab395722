# The oracle, generators and helpers. It links nothing of the product, so that it can judge it.
file(GLOB sources CONFIGURE_DEPENDS *.cc ../cases/*.cc ../generators/*.cc ../oracle/*.cc)
list(FILTER sources EXCLUDE REGEX "/oracle/level[^/]*$") # These need CGAL: see tests/level.
add_library(ambit_test_support STATIC ${sources})
target_include_directories(ambit_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(ambit_test_support
                           PRIVATE AMBIT_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(ambit_test_support PUBLIC GTest::gtest Threads::Threads)
