"""Clients that show a given OAuth token. kcat cannot, so these are librdkafka and Kafka's Java tools."""

import dataclasses
import time

from confluent_kafka import KafkaError, Producer

from .clients import scratch_file
from .commands import eventually
from .lab import Host

SASL = {"security.protocol": "SASL_SSL", "sasl.mechanism": "OAUTHBEARER"}


def produce_with_token(client, topic, token):
    """From inside the cluster. Returns "delivered", or the broker's words of refusal."""
    outcomes = []

    def failed(error):
        if error.code() == KafkaError._AUTHENTICATION:
            outcomes.append(error.str())

    # The client is told that the token is fresh, so that only the broker judges it.
    callbacks = {"oauth_cb": lambda _: (token, time.time() + 3600), "error_cb": failed}
    producer = Producer(client.librdkafka_settings() | SASL | callbacks)
    producer.produce(topic, "with a token", on_delivery=lambda error, _: outcomes.append(str(error or "delivered")))

    def outcome():
        producer.poll(0.1)
        return outcomes[0]

    try:
        return eventually(outcome, timeout=90, interval=0)
    finally:
        producer.purge()
        producer.flush(5)


def java_client_with_token(client, token):
    url = f"file:{scratch_file(token)}"
    package = "org.apache.kafka.common.security.oauthbearer"
    settings = {
        "sasl.jaas.config": f"{package}.OAuthBearerLoginModule required;",
        "sasl.login.callback.handler.class": f"{package}.OAuthBearerLoginCallbackHandler",
        "sasl.oauthbearer.token.endpoint.url": url,
    }
    host = Host(*client.host.prefix, "env", f"KAFKA_OPTS=-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={url}")
    return dataclasses.replace(client, host=host, extra=SASL | settings)
