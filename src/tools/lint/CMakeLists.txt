herald_library(lint herald_listeners)
