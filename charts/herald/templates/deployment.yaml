apiVersion: apps/v1
kind: Deployment
metadata:
  name: herald
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "herald.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/name: herald}
  template:
    metadata:
      labels:
        {{- include "herald.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "herald.pod" . | nindent 6 }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: herald}
      containers:
      - name: operator
        {{- include "herald.container" . | nindent 8 }}
        args:
        - operator
        - {{ printf "--sidecar-image=%s" (include "herald.image" .) | quote }}
        - {{ printf "--kafka-image=%s" .Values.kafkaImage | quote }}
        - --port=8080
        - --log-format={{ .Values.logFormat }}
        {{- with .Values.clusterDomain }}
        - --cluster-domain={{ . }}
        {{- end }}
        {{- range .Values.namespaces }}
        - --watch-namespace={{ . }}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080}
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 2
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
          failureThreshold: 6
