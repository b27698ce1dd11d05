heddle_test(tlm_unit_tests USES heddle_tlm)
