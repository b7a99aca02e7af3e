herald_library(listeners herald_base)
