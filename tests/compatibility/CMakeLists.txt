add_test(NAME CompatibilityTest.KeepsWhatWasReleased
         COMMAND ${AMBIT_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/released.py $<TARGET_FILE:ambit_c>)
ambit_add_python_test(CompatibilityTest.PlantedBreaksFail released_test.py)
