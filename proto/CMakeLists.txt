# What the server and the SDK share: reading and writing messages, and passing them in memory.
add_library(ambit_wire STATIC wire/reader.cc wire/writer.cc pipe/arena.cc pipe/handshake.cc
                              pipe/pipe.cc)
target_link_libraries(ambit_wire PUBLIC ambit_schema)
# GCC vectorises the copying of columns only at this level.
target_compile_options(ambit_wire PRIVATE $<$<CONFIG:Release>:-O3>)
ambit_position_independent(ambit_wire)

# Debian ships no config file for Protobuf, and gRPC's needs it found first.
find_package(Protobuf REQUIRED)
if(AMBIT_WITH_GRPC)
  find_package(gRPC CONFIG REQUIRED GLOBAL)
endif()
# The SDK needs none of protobuf's generated code.
if(NOT AMBIT_WITH_SERVER)
  return()
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR})
set(protos ambit collision column entities level query race recovery region tick track watch)

foreach(name IN LISTS protos)
  list(APPEND proto_files ${CMAKE_CURRENT_SOURCE_DIR}/ambit/v1/${name}.proto)
  list(APPEND message_sources ${generated}/ambit/v1/${name}.pb.cc
       ${generated}/ambit/v1/${name}.pb.h)
endforeach()

# The messages alone, so that the stream logic builds and runs under sanitizers without gRPC.
add_custom_command(
  OUTPUT ${message_sources}
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated} ${proto_files}
  DEPENDS ${proto_files})
add_library(ambit_messages STATIC ${message_sources})
target_include_directories(ambit_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(ambit_messages PUBLIC protobuf::libprotobuf)
target_compile_options(ambit_messages PRIVATE -w)
ambit_position_independent(ambit_messages)

if(AMBIT_WITH_GRPC)
  set(stub_sources ${generated}/ambit/v1/ambit.grpc.pb.cc ${generated}/ambit/v1/ambit.grpc.pb.h)
  add_custom_command(
    OUTPUT ${stub_sources}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --grpc_out=${generated}
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
            ${CMAKE_CURRENT_SOURCE_DIR}/ambit/v1/ambit.proto
    DEPENDS ${proto_files})
  add_library(ambit_stubs STATIC ${stub_sources})
  target_link_libraries(ambit_stubs PUBLIC ambit_messages gRPC::grpc++)
  target_compile_options(ambit_stubs PRIVATE -w)
  ambit_position_independent(ambit_stubs)

  # For the server alone. A game may link its own copy, and protobuf aborts on a second.
  set(health grpc/health/v1/health)
  set(health_sources ${generated}/health/${health}.pb.cc ${generated}/health/${health}.pb.h)
  file(MAKE_DIRECTORY ${generated}/health)
  add_custom_command(
    OUTPUT ${health_sources}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated}/health
            ${CMAKE_CURRENT_SOURCE_DIR}/${health}.proto
    DEPENDS ${health}.proto)
  add_library(ambit_health STATIC ${health_sources})
  target_include_directories(ambit_health SYSTEM PUBLIC ${generated}/health)
  target_link_libraries(ambit_health PUBLIC protobuf::libprotobuf)
  target_compile_options(ambit_health PRIVATE -w)

  # For tools that read the sources without building them.
  add_custom_target(ambit_generated DEPENDS ${message_sources} ${stub_sources} ${health_sources})
endif()
