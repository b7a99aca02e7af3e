"""Replies that a real broker cannot be made to send at will, encoded from Kafka's own schemas."""

import functools
import json
import os
import re
import struct
import zipfile
from pathlib import Path

FORMATS = {"bool": "?", "int8": "b", "int16": "h", "uint16": "H", "int32": "i", "int64": "q"}


@functools.cache
def schema(call):
    jar = next((Path(os.environ["KAFKA_HOME"]) / "libs").glob("kafka-clients-*.jar"))
    text = zipfile.ZipFile(jar).read(f"common/message/{call}Response.json").decode()
    return json.loads(re.sub(r"(?m)^\s*//.*$", "", text))


def versions(text):
    if text == "none":
        return range(0)
    first, _, last = text.replace("+", "-99").partition("-")
    return range(int(first), int(last or first) + 1)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def reply(call, version, **values):
    """What follows the correlation id. Fields take `values` by name; other arrays get two items, other numbers 1.

    An array's value is a list with further values for each item.
    """
    flexible = version in versions(schema(call)["flexibleVersions"])

    def length(number, fixed):
        return varint(number + 1) if flexible else struct.pack(fixed, number)

    def encode(field, kind, values):
        given = values.get(field["name"])
        if kind.startswith("[]"):
            items = [{}, {}] if given is None else given
            others = {name: value for name, value in values.items() if name != field["name"]}
            return length(len(items), ">i") + b"".join(encode(field, kind[2:], others | item) for item in items)
        if kind in FORMATS:
            return struct.pack(">" + FORMATS[kind], 1 if given is None else given)
        if kind == "uuid":
            return b"u" * 16
        if kind in ("string", "bytes", "records"):
            text = (field["name"] if given is None else given).encode()
            return length(len(text), ">h" if kind == "string" else ">i") + text
        return structure(field["fields"], values)

    def structure(fields, values):
        present = [(f, encode(f, f["type"], values)) for f in fields if version in versions(f["versions"])]
        tagged = [varint(f["tag"]) + varint(len(data)) + data for f, data in present if "tag" in f]
        plain = b"".join(data for f, data in present if "tag" not in f)
        return plain + (varint(len(tagged)) + b"".join(tagged) if flexible else b"")

    header = b"\0" if flexible and call != "ApiVersions" else b""
    return header + structure(schema(call)["fields"], {"ErrorCode": 0} | values)


def frame(content):
    return struct.pack(">i", len(content)) + content


def request(call, version):
    """A header, and just enough of a body for a Produce to ask for a reply."""
    body = b"\0\0\0\1" if version >= 9 else b"\0\0\0\1\0"
    return frame(struct.pack(">hh", schema(call)["apiKey"], version) + b"corr\0\0" + body)


def read_frame(stream):
    size = stream.read(4)
    return stream.read(struct.unpack(">i", size)[0]) if size else None


def scripted_broker(*calls, **values):
    """A handler for Host.serve that answers these calls, and ApiVersions, with reply()."""
    names = {schema(call)["apiKey"]: call for call in (*calls, "ApiVersions")}
    offered = [{"ApiKey": key, "MinVersion": 0, "MaxVersion": 99} for key in names]

    def handle(connection):
        with connection.makefile("rb") as stream:
            while asked := read_frame(stream):
                key, version = struct.unpack(">hh", asked[:4])
                connection.sendall(frame(asked[4:8] + reply(names[key], version, ApiKeys=offered, **values)))

    return handle
