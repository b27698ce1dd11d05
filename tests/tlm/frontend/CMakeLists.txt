heddle_test(frontend_test USES heddle_driver)
