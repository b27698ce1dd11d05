heddle_test(configs_test USES heddle_configs)
