# herald_library(NAME DEPENDENCY...): the current folder becomes the library herald_NAME. Its tests, in
# tests/unit/NAME and tests/integration/NAME, become the programs unit_NAME and integration_NAME.
function(herald_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(herald_${name} STATIC ${sources})
  target_include_directories(herald_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(herald_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY HERALD_LIBRARIES herald_${name})
  if(HERALD_TESTS)
    herald_tests(unit ${name})
    herald_tests(integration ${name})
  endif()
endfunction()

# herald_embed_script(NAME SCRIPT OUTPUT): library NAME can include OUTPUT, which is SCRIPT as a string literal. A
# script is a file of its own, so that shellcheck sees it.
function(herald_embed_script name path output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} script)
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"script(@script@)script\"" @ONLY)
  target_include_directories(herald_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

function(herald_tests tier name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${tier}/${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  set(program ${tier}_${name})
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE herald_${name} GTest::gmock GTest::gtest_main rapidcheck)
  # Optimising test bodies takes longer than running them.
  target_compile_options(${program} PRIVATE -O0)
  target_compile_definitions(${program} PRIVATE HERALD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${program} COMMAND ${program})
  set_tests_properties(${program} PROPERTIES LABELS ${tier})
endfunction()
