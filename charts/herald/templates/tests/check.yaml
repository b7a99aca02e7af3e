apiVersion: v1
kind: Pod
metadata:
  name: herald-check
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: herald-check
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "herald.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
  - name: check
    {{- include "herald.container" . | nindent 4 }}
    args:
    - check
    {{- range .Values.namespaces }}
    - --watch-namespace={{ . }}
    {{- end }}
