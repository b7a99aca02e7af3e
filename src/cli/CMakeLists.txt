find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(herald ${sources})
get_property(libraries GLOBAL PROPERTY HERALD_LIBRARIES)
target_link_libraries(herald PRIVATE ${libraries} CLI11::CLI11)
target_compile_definitions(herald PRIVATE HERALD_VERSION="${PROJECT_VERSION}")
set_target_properties(herald PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD_BATCH_SIZE 0)
