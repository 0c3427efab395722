# Links ambit_c with the SDK and a protobuf of its own, if it can. See private_protobuf.cc.
find_package(Protobuf REQUIRED)
get_filename_component(protobuf_directory "${Protobuf_LIBRARY}" DIRECTORY)
set(protobuf_archive ${protobuf_directory}/libprotobuf.a)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
                OUTPUT_VARIABLE standard_archive OUTPUT_STRIP_TRAILING_WHITESPACE)

if(EXISTS ${protobuf_archive} AND EXISTS ${standard_archive} AND Protobuf_VERSION MATCHES "^3\\.21\\.")
  # Only these objects of libstdc++. The rest, operator new above all, stays shared with the process.
  set(constants fundamental_type_info.o ios-inst.o new_handler.o sstream-inst.o streambuf-inst.o)
  list(TRANSFORM constants PREPEND ${CMAKE_CURRENT_BINARY_DIR}/ OUTPUT_VARIABLE extracted)
  add_custom_command(OUTPUT ${extracted} COMMAND ${CMAKE_AR} x ${standard_archive} ${constants}
                     DEPENDS ${standard_archive})
  target_sources(ambit_c PRIVATE private_protobuf.cc ${extracted})
  # The archives are named in full, so that the shared libprotobuf is left with nothing to supply.
  target_link_libraries(
    ambit_c PRIVATE $<TARGET_FILE:ambit_client> $<TARGET_FILE:ambit_stubs> $<TARGET_FILE:ambit_messages>
                    ${protobuf_archive})
  target_link_options(ambit_c PRIVATE LINKER:--wrap=stderr)
else()
  message(STATUS "No static protobuf 3.21 and libstdc++: libambit_c will share the process's protobuf")
endif()
target_link_libraries(ambit_c PRIVATE ambit::client)
