# The code that reads a broker's bytes, under libFuzzer. For a longer run: build/tests/fuzz_kafka -max_total_time=600
set(codec access configs connection error_names failure metadata partitions quorum sasl scram settings wire)
list(TRANSFORM codec REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/kafka/\\0.cpp")
add_executable(fuzz_kafka ${CMAKE_CURRENT_LIST_DIR}/kafka.cpp ${codec} ${PROJECT_SOURCE_DIR}/src/base/error.cpp
  ${PROJECT_SOURCE_DIR}/src/tools/forward/conversation.cpp ${PROJECT_SOURCE_DIR}/src/tools/forward/rewrite.cpp)
target_include_directories(fuzz_kafka PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_kafka PRIVATE OpenSSL::Crypto fmt::fmt)
target_compile_options(fuzz_kafka PRIVATE -O0 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(fuzz_kafka PRIVATE -fsanitize=fuzzer,address,undefined)
# clang-tidy sees these sources in their own libraries.
set_target_properties(fuzz_kafka PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME fuzz_kafka COMMAND fuzz_kafka -seed=1 -runs=60000 -max_len=256 -len_control=0 -malloc_limit_mb=16)
set_tests_properties(fuzz_kafka PROPERTIES LABELS unit)
