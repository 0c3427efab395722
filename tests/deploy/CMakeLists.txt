# docker_test.py is a suite of its own: `./dev test docker`.
ambit_add_python_test(deploy.criteria criteria_test.py)
ambit_add_python_test(deploy.kubernetes kubernetes_test.py)
ambit_add_python_test(deploy.api_server api_server_test.py)
set_property(TEST deploy.kubernetes deploy.api_server PROPERTY SKIP_RETURN_CODE 77)
set_property(TEST deploy.api_server PROPERTY LABELS long)
