ambit_add_test(monitor_test SOURCES *.cc LIBRARIES ambit_server ambit_session spdlog::spdlog)
ambit_add_python_test(HttpPortTest.ServesGuardsAndStops http_test.py)
ambit_add_python_test(DescriptorsTest.RunOutAndComeBack connections_test.py)
ambit_add_python_test(MetricsTest.CountWhatHappened metrics_test.py)
ambit_add_python_test(LogTest.IsValidAndNeverBlocks log_test.py)
ambit_add_python_test(DashboardTest.EveryQueryHasDataInPrometheus dashboard_test.py)
set_property(TEST DashboardTest.EveryQueryHasDataInPrometheus PROPERTY SKIP_REGULAR_EXPRESSION
                                                                       "skipped=")
