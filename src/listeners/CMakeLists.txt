herald_library(listeners herald_base)

# The CRD is the one source of the schema, so the offline checks get it compiled in.
set(crd_file ${PROJECT_SOURCE_DIR}/crds/kafkacluster.yaml)
file(READ ${crd_file} crd)
file(CONFIGURE OUTPUT generated/crd.inc CONTENT "R\"crd(@crd@)crd\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${crd_file})
target_include_directories(herald_listeners PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
