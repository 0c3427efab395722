find_package(Boost CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(embree 3 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp REQUIRED)

# The peers are built for this machine. As a shared library that binds its own functions, they and
# ambit never use each other's copy of an inline one.
file(GLOB peers CONFIGURE_DEPENDS */boost_rtree.cc */bullet.cc */embree.cc */grid.cc
     */nanoflann.cc)
add_library(ambit_bench_peers SHARED ${peers})
ambit_position_independent(ambit_bench_peers)
target_compile_options(ambit_bench_peers PRIVATE -O3)
if(NOT CMAKE_CROSSCOMPILING)
  target_compile_options(ambit_bench_peers PRIVATE -march=native)
endif()
target_link_options(ambit_bench_peers PRIVATE LINKER:-Bsymbolic-functions)
target_include_directories(ambit_bench_peers PRIVATE ${PROJECT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/client/cpp/include)
target_include_directories(ambit_bench_peers SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
target_link_libraries(ambit_bench_peers PUBLIC embree PRIVATE Boost::headers PkgConfig::bullet)

file(GLOB sources CONFIGURE_DEPENDS *.cc */*.cc)
list(REMOVE_ITEM sources ${peers})
add_executable(ambit_bench ${sources})
target_compile_options(ambit_bench PRIVATE -O3)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(ambit_bench PRIVATE ambit::client ambit::core ambit_test_support
                      ambit_bench_peers ambit_level_files absl::str_format CLI11::CLI11
                      PkgConfig::hiredis)
add_dependencies(ambit_bench ambit)

add_executable(ambit_bench_c sdks/contender.c)
target_compile_options(ambit_bench_c PRIVATE -O3)
target_link_libraries(ambit_bench_c PRIVATE ambit_c)
add_dependencies(ambit_bench ambit_bench_c)

# The round-trip case's bare gRPC server, and what its client needs.
add_executable(ambit_echo echo/server/main.cc)
target_include_directories(ambit_echo PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ambit_echo PRIVATE gRPC::grpc++)
target_link_libraries(ambit_bench PRIVATE ambit_stubs)
add_dependencies(ambit_bench ambit_echo)

add_test(NAME BenchTest.ContendersAgree COMMAND ambit_bench --shrink 50 --ticks 3)
foreach(style doubles each velocities)
  add_test(NAME BenchTest.ZoneAgrees.${style}
           COMMAND ambit_bench zone-views-wild --shrink 50 --ticks 3 --moves ${style})
endforeach()
add_test(NAME BenchTest.InterfacesAgreeOnFeatures
         COMMAND ${AMBIT_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/features/main.py
                 $<TARGET_FILE_DIR:ambit> --seed 1 --size 120 --growth 2 --repeats 1)
add_test(NAME BenchTest.MeasuresMemory COMMAND ambit_bench memory --shrink 50)
