{{/* Names are fixed: the CRD belongs to one release, so a Kubernetes cluster has one Herald. */}}
{{- define "herald.labels" -}}
app.kubernetes.io/name: herald
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "herald.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "herald.subjects" -}}
subjects:
- {kind: ServiceAccount, name: herald, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{/* What the operator's pods and the test pod share. */}}
{{- define "herald.pod" -}}
serviceAccountName: herald
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values $key }}
{{ toYaml (dict $key .) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "herald.container" -}}
image: {{ include "herald.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
command: [/herald]
env:
- {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
resources:
  {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
