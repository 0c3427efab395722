foreach(case Installed Subdirectory DebianPackage)
  add_test(NAME InstallTest.${case}
           COMMAND ${AMBIT_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/install_test.py ${case})
  set_property(
    TEST InstallTest.${case}
    PROPERTY ENVIRONMENT AMBIT_BUILD_DIR=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER}
             PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/harness)
endforeach()
set_tests_properties(InstallTest.DebianPackage PROPERTIES SKIP_REGULAR_EXPRESSION "skipped=1")

# Never built. It tells the linter how the game's source is compiled.
add_library(ambit_linted_game OBJECT EXCLUDE_FROM_ALL game/engine.cc)
target_link_libraries(ambit_linted_game PRIVATE ambit::core)
