herald_library(pki herald_base OpenSSL::Crypto)
