ambit_add_test(distance_test SOURCES *_test.cc ${PROJECT_SOURCE_DIR}/tests/distance/weights/proof.cc)

if(NOT AMBIT_SANITIZE)
  add_test(NAME SortedDistanceTest.TablesAreWhatTheSearchPrints
           COMMAND ${CMAKE_COMMAND} -DSEARCH=$<TARGET_FILE:ambit_search_weights>
                   -DHEADER=${PROJECT_SOURCE_DIR}/core/distance/sorted_distance.h
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/check_tables.cmake)
endif()
add_subdirectory(weights)
