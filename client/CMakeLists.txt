add_subdirectory(cpp)
add_subdirectory(c)
add_subdirectory(cli)
add_subdirectory(examples)
