# The readers and writers of the command's files. They need no gRPC, so they are fuzzed by themselves.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(ambit_csv STATIC ${sources} ../files.cc)
target_link_libraries(ambit_csv PUBLIC ambit::core)
