herald_library(inject herald_cluster)
