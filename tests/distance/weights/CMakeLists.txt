# Prints the tables in core/distance/sorted_distance.h.
add_executable(ambit_search_weights coarse.cc fine.cc main.cc proof.cc)
target_include_directories(ambit_search_weights PRIVATE ${PROJECT_SOURCE_DIR})
