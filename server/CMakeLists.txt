# The stream logic and what it needs of the host. It links no gRPC, so it runs under sanitizers.
file(GLOB session_sources CONFIGURE_DEPENDS access/*.cc codec/*.cc host/*.cc limits/*.cc
     pipe/*.cc session/*.cc)
add_library(ambit_session STATIC ${session_sources})
target_link_libraries(ambit_session PUBLIC ambit_wire ambit::core)

if(AMBIT_WITH_GRPC)
  find_package(spdlog CONFIG REQUIRED GLOBAL)
  find_package(OpenSSL REQUIRED GLOBAL)
  find_package(ZLIB REQUIRED GLOBAL)
  find_package(Boost 1.74 CONFIG REQUIRED GLOBAL)
  # prometheus-cpp's CMake package would require the dependencies of parts that are not used.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

  find_package(Protobuf REQUIRED)
  set(reflection grpc/reflection/v1alpha/reflection)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  set(reflection_sources ${generated}/${reflection}.pb.cc ${generated}/${reflection}.pb.h)
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(
    OUTPUT ${reflection_sources}
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --cpp_out=${generated}
            ${PROJECT_SOURCE_DIR}/proto/${reflection}.proto
    DEPENDS ${PROJECT_SOURCE_DIR}/proto/${reflection}.proto)
  add_library(ambit_reflection STATIC ${reflection_sources})
  target_include_directories(ambit_reflection SYSTEM PUBLIC ${generated})
  target_link_libraries(ambit_reflection PUBLIC protobuf::libprotobuf)
  target_compile_options(ambit_reflection PRIVATE -w)
  add_dependencies(ambit_generated ambit_reflection)

  file(GLOB server_sources CONFIGURE_DEPENDS *.cc grpc/*.cc http/*.cc monitor/*.cc view/*.cc)
  add_library(ambit_server STATIC ${server_sources})
  target_compile_definitions(ambit_server PRIVATE AMBIT_VERSION="${PROJECT_VERSION}")
  target_link_libraries(
    ambit_server
    PUBLIC ambit::core
    PRIVATE ambit_session ambit_messages ambit_health ambit_reflection gRPC::grpc++ spdlog::spdlog
            OpenSSL::SSL ZLIB::ZLIB Boost::headers PkgConfig::prometheus)
  include(view/assets.cmake)
endif()
