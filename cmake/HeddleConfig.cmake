# find_package(Heddle) defines the target Heddle::Heddle.
if(NOT TARGET Heddle::Heddle)
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/HeddleTargets.cmake)
endif()
