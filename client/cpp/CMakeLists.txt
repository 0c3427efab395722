# The C++ SDK. Its public headers need only the standard library.
find_package(absl CONFIG REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cc)
add_library(ambit_client STATIC ${sources})
add_library(ambit::client ALIAS ambit_client)
target_compile_features(ambit_client PUBLIC cxx_std_20)
target_include_directories(ambit_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ambit_client PRIVATE ambit_wire gRPC::grpc++ absl::flat_hash_map absl::flat_hash_set
                                           OpenSSL::SSL Threads::Threads)
ambit_position_independent(ambit_client)
