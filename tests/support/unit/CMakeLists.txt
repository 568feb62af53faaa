accord_unit_test(support-test SOURCES support_test.c LIBRARIES accord_support)
