# Most of the time that a source takes to compile goes on the libraries' headers, so each large
# target parses them once. CMAKE_DISABLE_PRECOMPILE_HEADERS turns that off.

set(standard_headers <algorithm> <chrono> <functional> <map> <memory> <mutex> <optional> <span>
                     <string> <variant> <vector>)
set(abseil_headers <absl/container/flat_hash_map.h> <absl/status/statusor.h>
                   <absl/strings/str_cat.h>)
set(protobuf_headers <google/protobuf/generated_message_reflection.h> <google/protobuf/message.h>)
set(test_headers <gmock/gmock.h> <gtest/gtest.h> <random>)

function(ambit_precompile target)
  if(TARGET ${target})
    target_precompile_headers(${target} PRIVATE ${standard_headers} ${ARGN})
  endif()
endfunction()

ambit_precompile(ambit_core ${abseil_headers})
ambit_precompile(ambit_messages ${protobuf_headers})
ambit_precompile(ambit_session ${abseil_headers} ${protobuf_headers})
ambit_precompile(ambit_client ${abseil_headers} ${protobuf_headers})
ambit_precompile(ambit_c)
ambit_precompile(ambit ${abseil_headers})
ambit_precompile(ambit_bench ${abseil_headers})
ambit_precompile(ambit_test_support <gtest/gtest.h> <random>)
ambit_precompile(ambit_cli_test ${test_headers})
ambit_precompile(ambit_core_tests ${test_headers} ${abseil_headers})
ambit_precompile(ambit_text_test ${test_headers} ${abseil_headers})
foreach(target ambit_e2e_tests sdk_test session_test)
  ambit_precompile(${target} ${test_headers} ${abseil_headers} ${protobuf_headers})
endforeach()
