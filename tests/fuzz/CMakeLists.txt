# libFuzzer programs. Without AMBIT_FUZZ they are never built, and only tell the linter their flags.
find_package(Protobuf REQUIRED)
set(script ${CMAKE_CURRENT_BINARY_DIR}/script.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/script.pb.h)
add_custom_command(
  OUTPUT ${script}
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/proto
          --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/script.proto
  DEPENDS script.proto)
add_custom_target(ambit_fuzz_script DEPENDS ${script})

# Its test tries `runs` inputs, from a fixed seed.
function(ambit_add_fuzzer name runs)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cc ${ARGN})
  target_link_libraries(${name}_fuzzer PRIVATE ambit::core)
  if(AMBIT_FUZZ)
    set_target_properties(${name}_fuzzer PROPERTIES EXCLUDE_FROM_ALL OFF)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    add_test(NAME FuzzTest.${name}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:${name}_fuzzer> "" -seed=1
                     -runs=${runs} -verbosity=0)
  endif()
endfunction()

ambit_add_fuzzer(expression 20000)
ambit_add_fuzzer(csv 20000)
target_link_libraries(csv_fuzzer PRIVATE ambit_csv)
ambit_add_fuzzer(level 10000)
target_link_libraries(level_fuzzer PRIVATE ambit_level_files)
ambit_add_fuzzer(request 2000 mutator.cc ${script})
target_include_directories(request_fuzzer SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(request_fuzzer PRIVATE ambit_session ambit_messages)
ambit_add_fuzzer(wire 5000)
target_link_libraries(wire_fuzzer PRIVATE ambit_wire_agreement)
ambit_add_fuzzer(pipe 400)
target_link_libraries(pipe_fuzzer PRIVATE ambit_session)
