# A project that takes Heddle from a git URL, for scripts/check-install.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Heddle GIT_REPOSITORY ${HEDDLE_URL} GIT_TAG ${HEDDLE_COMMIT})
FetchContent_MakeAvailable(Heddle)

add_executable(user user.cpp)
target_link_libraries(user PRIVATE Heddle::Heddle)
