# A project of its own that uses an installed Heddle: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(HeddleEmbedding LANGUAGES CXX)

if(NOT TARGET Heddle::Heddle)
  find_package(Heddle REQUIRED)
endif()
find_package(GTest REQUIRED)
enable_testing()

add_executable(counters_test counters_test.cpp)
# In this order: libsystemc has a main() too, which would run no test.
target_link_libraries(counters_test PRIVATE GTest::gtest_main Heddle::Heddle)
add_test(NAME Embedding.GoogleTest COMMAND counters_test)
set_tests_properties(Embedding.GoogleTest PROPERTIES PASS_REGULAR_EXPRESSION "PASSED  \\] 2 tests")

add_executable(own_platform own_platform.cpp)
target_link_libraries(own_platform PRIVATE Heddle::Heddle)
add_test(NAME Embedding.OwnPlatform COMMAND own_platform)
