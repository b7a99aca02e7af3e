apiVersion: v2
name: herald
description: An operator that gives every Kafka broker the right listeners, and keeps them right
type: application
version: 0.1.0
appVersion: 0.1.0
# The CRD's rules use CEL's functions for IP addresses.
kubeVersion: ">=1.31.0-0"
keywords: [kafka, kraft, listeners, operator]
