foreach(part IN ITEMS table memory sharing reader game_first)
  ambit_add_python_test(limits.${part} ${part}_test.py)
endforeach()
# A sanitizer's own memory counts as the server's.
if(AMBIT_SANITIZE)
  set_tests_properties(limits.table limits.memory limits.game_first PROPERTIES DISABLED TRUE)
endif()
