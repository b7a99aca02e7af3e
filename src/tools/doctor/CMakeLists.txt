herald_library(doctor herald_client)
