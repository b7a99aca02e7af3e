herald_library(kafka herald_base herald_listeners Boost::headers OpenSSL::SSL fmt::fmt Threads::Threads)
