herald_library(render herald_cluster)
