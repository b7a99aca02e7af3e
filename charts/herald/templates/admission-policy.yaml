{{- define "herald.unknownPlaceholder" -}}
[entry.?annotations.orValue({}), entry.?labels.orValue({})].exists(m, m.exists(k, m[k].findAll('[{][A-Za-z]+[}]').exists(p, !p.matches('[{]({{ . }})[}]'))))
{{- end -}}
# What the CRD's own rules cannot check: maps of untyped values, which they do not see, and text of any length.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kafkaclusters.kafka.herald.dev
  labels:
    {{- include "herald.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [kafka.herald.dev], apiVersions: [v1], resources: [kafkaclusters], operations: [CREATE, UPDATE]}
  matchConditions:
  # A spec that was stored before this policy must not stop its finalizer from being removed.
  - name: spec-changed
    expression: oldObject == null || dyn(object).spec != dyn(oldObject).spec
  variables:
  - name: spec
    expression: dyn(object).spec
  - name: config
    expression: variables.spec.?config.orValue({})
  - name: authenticated
    expression: >-
      variables.spec.listeners.filter(l, has(l.authentication)).map(l, {
      'where': dyn('spec.listeners[' + l.name + '].authentication.config'), 'type': dyn(l.authentication.type),
      'mechanism': dyn(l.authentication.?mechanism.orValue('')), 'config': dyn(l.authentication.?config.orValue({}))})
  - name: settings
    expression: >-
      [{'where': dyn('spec.config'), 'config': dyn(variables.config)}] + variables.authenticated
  # Each of these lists the places at fault.
  - name: malformed
    expression: >-
      variables.settings.map(s, s.config.filter(k, !k.matches('^[A-Za-z0-9._-]+$') ||
      type(s.config[k]) == list || type(s.config[k]) == map).map(k, s.where + '[' + k + ']').join(', ')).filter(w, w != '')
  - name: owned
    expression: >-
      variables.config.filter(k, k in [
      'listeners', 'advertised.listeners', 'listener.security.protocol.map', 'inter.broker.listener.name',
      'security.inter.broker.protocol', 'controller.listener.names', 'controller.quorum.voters',
      'controller.quorum.bootstrap.servers', 'controller.quorum.auto.join.enable', 'process.roles', 'node.id', 'broker.id',
      'broker.rack', 'log.dir', 'log.dirs', 'metadata.log.dir', 'cordoned.log.dirs', 'authorizer.class.name', 'super.users',
      'allow.everyone.if.no.acl.found', 'early.start.listeners', 'principal.builder.class', 'ssl.client.auth',
      'ssl.principal.mapping.rules', 'ssl.endpoint.identification.algorithm'] ||
      ['listener.name.', 'ssl.keystore.', 'ssl.truststore.', 'ssl.key.', 'ssl.allow.', 'config.providers'].exists(p, k.startsWith(p))
      ).map(k, 'spec.config[' + k + ']')
  - name: badMinimum
    expression: >-
      variables.config.filter(k, k == 'min.insync.replicas' && !((type(variables.config[k]) == int || type(variables.config[k]) == string) &&
      string(variables.config[k]).matches('^[1-9][0-9]{0,2}$'))).map(k, 'spec.config[' + k + ']')
  - name: notCustom
    expression: variables.authenticated.filter(a, a.type != 'custom' && size(a.config) > 0).map(a, a.where)
  - name: barred
    expression: >-
      variables.authenticated.map(a, a.config.filter(k, k.startsWith('ssl.keystore.') || k.startsWith('ssl.truststore.') ||
      k in ['ssl.principal.mapping.rules', 'principal.builder.class']).map(k, a.where + '[' + k + ']').join(', ')).filter(w, w != '')
  - name: unsigned
    expression: >-
      variables.authenticated.filter(a, a.mechanism == 'OAUTHBEARER' &&
      (string(a.config[?'oauthbearer.sasl.server.callback.handler.class'].orValue('')).trim() == '' ||
      a.config.exists(k, k.endsWith('.class') && type(a.config[k]) == string &&
      a.config[k].matches('OAuthBearerUnsecuredValidatorCallbackHandler|ClientJwtValidator')))).map(a, a.where)
  - name: unknownPlaceholders
    expression: >-
      variables.spec.listeners.filter(l, ([l] + l.?brokers.orValue([])).exists(entry,
      {{ include "herald.unknownPlaceholder" "id|pod|cluster|namespace|node|zone" }}) ||
      [l.?bootstrap.orValue({})].exists(entry,
      {{ include "herald.unknownPlaceholder" "cluster|namespace" }})
      ).map(l, 'spec.listeners[' + l.name + ']')
  validations:
  {{- range list
    (list "malformed" "not a Kafka setting; use a key of letters, digits and . _ -, and a string, number or boolean as its value")
    (list "owned" "Herald derives this setting; remove it, and use the fields of the spec, such as listeners, users and denyByDefault")
    (list "badMinimum" "not a number of replicas; use a whole number from 1 to 999")
    (list "notCustom" "applies only to authentication of type custom; remove it, or change the type")
    (list "barred" "Herald owns key stores, trust stores and the mapping to principals; remove it, and use certificate.secretName for a certificate of your own")
    (list "unsigned" "OAUTHBEARER would accept unsigned tokens; set oauthbearer.sasl.server.callback.handler.class to a validator that checks signatures, such as org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler")
    (list "unknownPlaceholders" "an annotation or label has an unknown placeholder; use only {cluster} and {namespace}, and for brokers also {id}, {pod}, {node} and {zone}") }}
  - expression: size(variables.{{ first . }}) == 0
    message: {{ last . | quote }}
    messageExpression: >-
      variables.{{ first . }}.join(', ') + ': {{ last . }}'
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kafkaclusters.kafka.herald.dev
  labels:
    {{- include "herald.labels" . | nindent 4 }}
spec:
  policyName: kafkaclusters.kafka.herald.dev
  validationActions: [Deny]
