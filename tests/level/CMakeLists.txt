# CGAL is slow to compile, so one source has it, in a target of its own. It needs only GMP and MPFR.
find_path(CGAL_INCLUDE_DIR CGAL/AABB_tree.h REQUIRED)
add_library(ambit_level_facets STATIC ../oracle/level_facets.cc)
target_include_directories(ambit_level_facets PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(ambit_level_facets SYSTEM PRIVATE ${CGAL_INCLUDE_DIR})
target_compile_definitions(ambit_level_facets PRIVATE CGAL_NDEBUG)
target_compile_options(ambit_level_facets PRIVATE -O1 -g0 -frounding-math -fno-sanitize=all)
target_link_libraries(ambit_level_facets PRIVATE mpfr gmp)

ambit_add_test(
  ambit_level_tests
  SOURCES *.cc ../core/core_subject.cc ../oracle/level.cc ../oracle/level_questions.cc
  LIBRARIES ambit::core ambit_level_facets ambit_level_files ambit_test_support hwy::hwy)
