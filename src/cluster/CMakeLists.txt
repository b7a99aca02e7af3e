herald_library(cluster herald_listeners herald_pki herald_kube herald_kafka)

# The script is a file of its own, so that shellcheck sees it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS manifests/start_kafka.sh)
file(READ manifests/start_kafka.sh script)
file(CONFIGURE OUTPUT start_kafka.inc CONTENT "R\"script(@script@)script\"" @ONLY)
target_include_directories(herald_cluster PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
