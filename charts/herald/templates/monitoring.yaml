{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: herald
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "herald.labels" . | fromYaml | merge (dict) .Values.podMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: herald}
  podMetricsEndpoints:
  # Keep the KafkaCluster's namespace as the label, not the operator's.
  - {port: http, path: /metrics, honorLabels: true}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: herald
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "herald.labels" . | fromYaml | merge (dict) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- end }}
