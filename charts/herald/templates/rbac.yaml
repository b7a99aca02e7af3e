apiVersion: v1
kind: ServiceAccount
metadata:
  name: herald
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "herald.labels" . | nindent 4 }}
---
# Where addresses come from. A Gateway is often in another namespace than Kafka.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: herald-addresses
  labels:
    {{- include "herald.labels" . | nindent 4 }}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
- {apiGroups: [gateway.networking.k8s.io], resources: [gateways], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: herald-addresses
  labels:
    {{- include "herald.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: herald-addresses}
{{ include "herald.subjects" . }}
---
# Granted in the watched namespaces only. Herald cannot delete a volume.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: herald-clusters
  labels:
    {{- include "herald.labels" . | nindent 4 }}
rules:
- {apiGroups: [kafka.herald.dev], resources: [kafkaclusters], verbs: [get, list, watch, patch]}
- {apiGroups: [kafka.herald.dev], resources: [kafkaclusters/status], verbs: [patch]}
- {apiGroups: [kafka.herald.dev], resources: [kafkaclusters/finalizers], verbs: [update]}
{{- range $group, $resources := dict
  "" "services, configmaps, secrets, serviceaccounts"
  "rbac.authorization.k8s.io" "roles, rolebindings"
  "apps" "statefulsets"
  "policy" "poddisruptionbudgets"
  "networking.k8s.io" "networkpolicies, ingresses"
  "gateway.networking.k8s.io" "tlsroutes, tcproutes" }}
- apiGroups: [{{ $group | quote }}]
  resources: [{{ $resources }}]
  verbs: [get, list, watch, create, patch, update, delete]
{{- end }}
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch, delete]}
- {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, patch]}
- {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
{{- range $namespace := .Values.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if $namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: herald-clusters
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "herald.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: herald-clusters}
{{ include "herald.subjects" $ }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: herald-leader
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "herald.labels" . | nindent 4 }}
rules:
# RBAC cannot limit `create` to a name.
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [herald], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: herald-leader
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "herald.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: herald-leader}
{{ include "herald.subjects" . }}
