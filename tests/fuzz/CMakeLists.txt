# ctest gives each target a short, seeded run. For a long one: build/tests/fuzz_yaml NEW_CORPUS_FOLDER tests/fuzz/seeds/yaml
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB parsers CONFIGURE_DEPENDS
  ${src}/base/address.cpp ${src}/base/error.cpp ${src}/base/strings.cpp ${src}/base/unicode.cpp ${src}/base/yaml*.cpp
  ${src}/listeners/kafka_rules*.cpp ${src}/listeners/properties.cpp ${src}/tools/lint/variables.cpp)
set(targets yaml properties variables)

# Only the parsers are instrumented, and in one unit with all the targets, so that their headers are compiled once.
add_library(fuzzed OBJECT ${parsers} targets.cpp)
set_target_properties(fuzzed PROPERTIES UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(fuzzed PRIVATE ${src})
target_compile_options(fuzzed PRIVATE -O0 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_compile_definitions(fuzzed PRIVATE _GLIBCXX_ASSERTIONS)
target_link_libraries(fuzzed PUBLIC fmt::fmt nlohmann_json::nlohmann_json yaml-cpp)

foreach(target ${targets})
  set(program fuzz_${target})
  add_executable(${program})
  target_link_libraries(${program} PRIVATE fuzzed)
  target_link_options(${program} PRIVATE -fsanitize=fuzzer,address,undefined -Wl,--defsym=LLVMFuzzerTestOneInput=${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # Seeds are named as files: given a folder, libFuzzer would write into it.
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${target}/*)
  list(JOIN seeds "," seeds)
  add_test(NAME ${program} COMMAND ${program} -seed=1 -runs=5000 -max_len=512 -verbosity=0 -seed_inputs=${seeds})
  set_tests_properties(${program} PROPERTIES LABELS unit)
endforeach()

include(kafka.cmake)
