# Fails unless the generated section of HEADER is exactly what SEARCH prints.
execute_process(COMMAND ${SEARCH} OUTPUT_VARIABLE tables COMMAND_ERROR_IS_FATAL ANY)
file(READ ${HEADER} header)
set(marker "output of ambit_search_weights\n")
string(FIND "${header}" "// BEGIN ${marker}${tables}// END ${marker}" position)
if(position EQUAL -1)
  message(FATAL_ERROR "The tables in ${HEADER} differ from the output of ${SEARCH}")
endif()
