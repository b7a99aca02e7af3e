herald_library(client herald_kafka herald_kube)
