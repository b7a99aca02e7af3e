cmake_minimum_required(VERSION 3.25)
project(herald VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Parsing our dependencies' headers is most of the cost of compiling and linting, so files share it.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)

option(HERALD_TESTS "Build the tests" ON)

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# Boost 1.74 casts enums out of range in constant expressions.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-enum-constexpr-conversion>)
add_link_options(-Wl,--gc-sections,--as-needed)

find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

if(HERALD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()

include(cmake/folders.cmake)

# A folder may include only the folders before it.
file(GLOB tools CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/tools/*)
foreach(folder src/base src/listeners src/pki src/kube src/kafka src/cluster src/sidecar ${tools} operator src/cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

# The fuzzers bring their own sanitizers.
if(HERALD_TESTS AND CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_subdirectory(tests/fuzz)
endif()
