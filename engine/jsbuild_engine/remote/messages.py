"""The part of the Remote Execution API, version 2, and of ByteStream that a cache client needs.

The classes are built at run time, because generated code is tied to a range of protobuf versions.
Only numbers and types reach the wire; fields that are left out here are skipped when read.
"""

from __future__ import annotations

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Message = Any

# Each field's number and type. A type in a list is repeated.
_SCHEMA: dict[str, dict[str, tuple[int, str | list[str]]]] = {
    "Digest": {"hash": (1, "string"), "size_bytes": (2, "int64")},
    "Command": {"arguments": (1, ["string"])},
    "Action": {"command_digest": (1, "Digest"), "input_root_digest": (2, "Digest")},
    "OutputFile": {"path": (1, "string"), "digest": (2, "Digest"), "is_executable": (4, "bool")},
    "ActionResult": {"output_files": (2, ["OutputFile"]), "exit_code": (4, "int32")},
    "GetActionResultRequest": {"instance_name": (1, "string"), "action_digest": (2, "Digest")},
    "UpdateActionResultRequest": {
        "instance_name": (1, "string"),
        "action_digest": (2, "Digest"),
        "action_result": (3, "ActionResult"),
    },
    "FindMissingBlobsRequest": {"instance_name": (1, "string"), "blob_digests": (2, ["Digest"])},
    "FindMissingBlobsResponse": {"missing_blob_digests": (2, ["Digest"])},
    "Status": {"code": (1, "int32")},
    "BlobToWrite": {"digest": (1, "Digest"), "data": (2, "bytes")},
    "WrittenBlob": {"digest": (1, "Digest"), "status": (2, "Status")},
    "BatchUpdateBlobsRequest": {"instance_name": (1, "string"), "requests": (2, ["BlobToWrite"])},
    "BatchUpdateBlobsResponse": {"responses": (1, ["WrittenBlob"])},
    "ReadBlob": {"digest": (1, "Digest"), "data": (2, "bytes"), "status": (3, "Status")},
    "BatchReadBlobsRequest": {"instance_name": (1, "string"), "digests": (2, ["Digest"])},
    "BatchReadBlobsResponse": {"responses": (1, ["ReadBlob"])},
    "ReadRequest": {"resource_name": (1, "string")},
    "ReadResponse": {"data": (10, "bytes")},
    "WriteRequest": {
        "resource_name": (1, "string"),
        "write_offset": (2, "int64"),
        "finish_write": (3, "bool"),
        "data": (10, "bytes"),
    },
    "WriteResponse": {"committed_size": (1, "int64")},
}


def _build_classes() -> dict[str, Any]:
    types = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="cache.proto", syntax="proto3")
    for name, fields in _SCHEMA.items():
        described = file.message_type.add(name=name)
        for field_name, (number, kind) in fields.items():
            field = described.field.add(name=field_name, number=number, label=types.LABEL_OPTIONAL)
            if isinstance(kind, list):
                kind, field.label = kind[0], types.LABEL_REPEATED
            if kind in _SCHEMA:
                field.type, field.type_name = types.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(types, f"TYPE_{kind.upper()}")
    return dict(message_factory.GetMessages([file], descriptor_pool.DescriptorPool()))


_CLASSES = _build_classes()


def encode(message_type: str, **fields: Any) -> bytes:
    """A nested message is given as a dict of its fields."""
    data: bytes = _CLASSES[message_type](**fields).SerializeToString(deterministic=True)
    return data


def decode(message_type: str, data: bytes) -> Message:
    """Raises protobuf's DecodeError."""
    return _CLASSES[message_type].FromString(data)
