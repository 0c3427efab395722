ambit_add_test(ambit_csv_test SOURCES *.cc LIBRARIES ambit_csv)
