herald_library(check herald_cluster)
