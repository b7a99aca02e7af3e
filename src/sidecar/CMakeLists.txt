herald_library(sidecar herald_cluster)
herald_embed_script(sidecar start.sh start.inc)
