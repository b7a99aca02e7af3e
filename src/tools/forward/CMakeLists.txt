herald_library(forward herald_client)
if(HERALD_TESTS)
  include(${PROJECT_SOURCE_DIR}/tests/fuzz/kafka.cmake)
endif()
