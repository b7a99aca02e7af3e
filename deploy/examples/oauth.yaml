# SASL OAUTHBEARER over TLS. Brokers check each token's signature against the issuer's published keys (JWKS).
apiVersion: kafka.herald.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  listeners:
  - {name: apps, type: internal, port: 9092}
  - name: oauth
    type: internal
    port: 9093
    tls: true
    authentication:
      type: custom
      mechanism: OAUTHBEARER
      # Herald puts listener.name.oauth. before each key.
      config:
        oauthbearer.sasl.jaas.config: org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="unused";
        oauthbearer.sasl.server.callback.handler.class: org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler
        oauthbearer.sasl.oauthbearer.jwks.endpoint.url: https://login.example.com/jwks.json
        oauthbearer.sasl.oauthbearer.expected.issuer: https://login.example.com
        oauthbearer.sasl.oauthbearer.expected.audience: kafka
        # A connection must show a fresh token at least this often.
        oauthbearer.connections.max.reauth.ms: 3600000
