find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Makes one test program from the files that match the patterns after SOURCES.
function(ambit_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Test bodies are large and run once, so optimising them fully costs more than it saves.
  target_compile_options(${name} PRIVATE $<IF:$<BOOL:${AMBIT_SANITIZE}>,-O0,-O1>)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

set(AMBIT_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has grpcio and protobuf")

# Runs a file of unittest cases, which find the command in AMBIT_BINARY.
function(ambit_add_python_test name file)
  add_test(NAME ${name} COMMAND ${AMBIT_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_property(TEST ${name} PROPERTY ENVIRONMENT AMBIT_BINARY=$<TARGET_FILE:ambit>
                                     PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
endfunction()

add_subdirectory(support)
add_subdirectory(distance)
add_subdirectory(text)
add_subdirectory(core)
add_subdirectory(server)
if(AMBIT_WITH_GRPC)
  add_subdirectory(e2e)
  add_subdirectory(cli)
  add_subdirectory(recovery)
  add_subdirectory(c)
  if(AMBIT_INSTALL)
    add_subdirectory(install)
  endif()
  add_subdirectory(bench)
  add_subdirectory(scenarios)
  add_subdirectory(stock_client)
  if(NOT AMBIT_SANITIZE)
    add_subdirectory(compatibility)
  endif()
endif()
