find_package(hwy CONFIG REQUIRED GLOBAL)

add_library(ambit_core STATIC)
add_library(ambit::core ALIAS ambit_core)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
get_target_property(shared_sources ambit_schema SOURCES)
list(REMOVE_ITEM sources ${shared_sources})
target_sources(ambit_core PRIVATE ${sources})
target_include_directories(ambit_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(ambit_core PUBLIC cxx_std_20)
# Its headers have inline geometry, and the linker may keep a game's copy in place of ours.
target_compile_options(ambit_core INTERFACE -ffp-contract=off)
target_link_libraries(
  ambit_core
  PUBLIC ambit_schema absl::flat_hash_map absl::statusor Threads::Threads
  PRIVATE hwy::hwy)

# Loops over axes and lanes must unroll.
target_compile_options(ambit_core PRIVATE $<$<CONFIG:Release>:-O3>)
# SSSE3 alone is too rare to be worth its compile time, and the kernels need vectors of a known size.
target_compile_definitions(
  ambit_core PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
# Each instruction set takes minutes to instrument, so the address sanitizer has only the default.
if(AMBIT_SANITIZE MATCHES address AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(ambit_core PUBLIC -march=haswell -maes -DHWY_COMPILE_ONLY_STATIC)
endif()
# At -O3, GCC 12 sees overlapping copies in std::string that are not there.
target_compile_options(ambit_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
