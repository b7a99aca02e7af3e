find_package(cpprestsdk REQUIRED)
find_package(ZLIB REQUIRED)

herald_library(kube herald_base herald_pki)
target_link_libraries(herald_kube PRIVATE cpprestsdk::cpprest OpenSSL::SSL Boost::headers ZLIB::ZLIB)
# cpprestsdk's U() macro breaks every header after it.
target_compile_definitions(herald_kube PRIVATE _TURN_OFF_PLATFORM_STRING)

# Only transport/ sees cpprestsdk, Asio and OpenSSL, so it is compiled apart from the rest.
file(GLOB client_sources *.cpp)
file(GLOB transport_sources transport/*.cpp)
set_source_files_properties(${client_sources} PROPERTIES UNITY_GROUP client)
set_source_files_properties(${transport_sources} PROPERTIES UNITY_GROUP transport)
set_target_properties(herald_kube PROPERTIES UNITY_BUILD_MODE GROUP)
