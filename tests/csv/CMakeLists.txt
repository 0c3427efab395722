find_package(PNG REQUIRED)
ambit_add_test(ambit_csv_test SOURCES *.cc LIBRARIES ambit_csv ambit_level_files ambit_test_support
                                                     PNG::PNG)
