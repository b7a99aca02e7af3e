herald_library(forward herald_client)
