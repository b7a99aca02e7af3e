herald_library(kafka herald_base herald_listeners herald_pki Boost::headers OpenSSL::SSL fmt::fmt Threads::Threads)
