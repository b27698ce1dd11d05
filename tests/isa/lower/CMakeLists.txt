heddle_test(lower_test USES heddle_lower heddle_exec)
