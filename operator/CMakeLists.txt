find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)
herald_library(operator herald_cluster ${PROMETHEUS_CORE})
