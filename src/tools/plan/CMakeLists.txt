herald_library(plan herald_cluster)
