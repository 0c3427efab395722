add_library(ambit_wire_agreement STATIC agreement.cc random_encoding.cc)
target_link_libraries(ambit_wire_agreement PUBLIC ambit_wire ambit_messages)
target_compile_options(ambit_wire_agreement PRIVATE -O1)

ambit_add_test(wire_test SOURCES *_test.cc LIBRARIES ambit_wire_agreement)
# Unoptimised, the reader's frames at its deepest would not fit in a stack.
target_compile_options(wire_test PRIVATE -O1)
