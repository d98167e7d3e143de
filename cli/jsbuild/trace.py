"""A build's spans in Chrome's Trace Event format, which Perfetto opens too."""

from __future__ import annotations

import json

from jsbuild_engine.report import Span


def write_trace(spans: list[Span], path: str) -> None:
    origin = min(span.start for span in spans)
    tracks = {track: number for number, track in enumerate(dict.fromkeys(s.track for s in spans))}
    events: list[dict[str, object]] = [
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": number, "args": {"name": track}}
        for track, number in tracks.items()
    ]
    events += [
        {
            "ph": "X",
            "name": span.name,
            "pid": 1,
            "tid": tracks[span.track],
            "ts": round((span.start - origin) * 1e6),
            "dur": round((span.end - span.start) * 1e6),
        }
        for span in sorted(spans, key=lambda span: (span.start, -span.end))
    ]
    with open(path, "w") as file:
        json.dump({"traceEvents": events, "displayTimeUnit": "ms"}, file)
