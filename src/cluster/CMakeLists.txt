herald_library(cluster herald_listeners herald_pki herald_kube herald_kafka)
herald_embed_script(cluster manifests/start_kafka.sh start_kafka.inc)
