# The values and checks that the SDK shares with the engine. They need no Highway.
find_package(absl CONFIG REQUIRED GLOBAL)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(ambit_schema STATIC ${sources} ../base/checks.cc)
target_include_directories(ambit_schema PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(ambit_schema PUBLIC cxx_std_20)
target_link_libraries(ambit_schema PUBLIC absl::status absl::strings)
ambit_position_independent(ambit_schema)
