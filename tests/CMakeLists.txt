find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Makes one test program from the files that match the patterns after SOURCES.
function(ambit_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Test bodies are large and run once, so optimising them costs more than it saves.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${name})
endfunction()

set(AMBIT_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has grpcio and protobuf")

# Runs a file of unittest cases, which find the command in AMBIT_BINARY.
function(ambit_add_python_test name file)
  add_test(NAME ${name} COMMAND ${AMBIT_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_property(TEST ${name} PROPERTY ENVIRONMENT AMBIT_BINARY=$<TARGET_FILE:ambit>
                                     PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/harness)
endfunction()

add_subdirectory(harness)
if(NOT AMBIT_SANITIZE STREQUAL thread) # These start no thread.
  add_subdirectory(distance)
  add_subdirectory(csv)
  add_subdirectory(wire)
endif()
if(NOT AMBIT_SANITIZE STREQUAL thread) # Its oracle is slow to compile.
  add_subdirectory(level)
endif()
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(fuzz)
if(NOT AMBIT_WITH_GRPC)
  return()
endif()
add_subdirectory(sdk)
add_subdirectory(recovery)
add_subdirectory(tsan)
if(NOT AMBIT_SANITIZE STREQUAL thread)
  add_subdirectory(c)
  add_subdirectory(scenarios)
endif()
# These test the command, repeat the core's cases through it, or replace the allocator.
if(NOT AMBIT_SANITIZE)
  foreach(suite architecture e2e cli limits access monitor view loadtest deploy bench stock_client
                compatibility allocation)
    add_subdirectory(${suite})
  endforeach()
  if(AMBIT_INSTALL)
    add_subdirectory(install)
  endif()
endif()
