"""usage: round_trip.py TOPIC SETTINGS_AS_JSON

Sends a message to each partition, reads them back in a group, and prints what it saw as JSON. It stands in for
Debian's kcat, whose librdkafka is too old to log in to Kafka 4 with SCRAM.
"""

import json
import sys

from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient, NewTopic

PATIENCE_SECONDS = 120

topic, settings = sys.argv[1], json.loads(sys.argv[2])
admin = AdminClient(settings)
brokers = admin.list_topics(timeout=PATIENCE_SECONDS).brokers
admin.create_topics([NewTopic(topic, len(brokers), replica_assignment=[[n] for n in sorted(brokers)])])[topic].result()

producer = Producer(settings)
for partition in range(len(brokers)):
    producer.produce(topic, f"to {partition}", partition=partition)
producer.flush(PATIENCE_SECONDS)

consumer = Consumer(settings | {"group.id": topic, "auto.offset.reset": "earliest"})
consumer.subscribe([topic])
messages = consumer.consume(len(brokers), PATIENCE_SECONDS)
consumer.close()

addresses = [f"{broker.host}:{broker.port}" for broker in brokers.values()]
json.dump({"brokers": sorted(addresses), "messages": sorted(each.value().decode() for each in messages)}, sys.stdout)
