herald_library(status herald_cluster)
