"""From the YAML parser's complaint to the slip that caused it, which may lie a line earlier."""

from __future__ import annotations

import re

import yaml

_LONGEST_LINE = 2000  # No more of a line is searched.

# A pattern for a line, and the message for it. The error points at the pattern's group.
_ANYWHERE = (
    (r"^(<{7}|>{7})(?: |$)", "a merge conflict is left in the file. Resolve it."),
    (r"^(```)", "a Markdown fence is left in the file. Remove this line."),
)
_NEAR = (
    (r"^ *(\t)", "a tab is used for indenting. YAML needs spaces."),
    (r"(?:^|:|-) *(\xa0)", "this is a no-break space. YAML needs a plain one."),
    (r"(?:^|[\[,])\s*(:[^\s,\]}]+)", 'a label inside [ ] needs quotes: write "{0}"'),
    (r"\{.*?:\s+(:[^\s,\]}]+)", 'a label inside {{ }} needs quotes: write "{0}"'),
    (
        r"(?:^|[\[,{]|[:-]\s)\s*"
        r"((?:[@`%!]|\*(?![\w-]+(?:[\s,\]}]|$)))[^\s,\]]*?)(?=:?(?:[\s,\]]|$))",
        'text that starts with {0[0]} needs quotes: write "{0}"',
    ),
    (r"^\s*[\w-]+(:)[^\s:][^:]*$", "a space is missing after the colon"),
    (r"""^\s*[\w-]+:\s+[^\s"'\[{#][^#]*?(:)(?:\s|$)""", 'text that holds ": " needs quotes'),
    (r'"[^"]*?(\\)', "a backslash in double quotes starts an escape. Use / or single quotes."),
)


def explain(error: yaml.MarkedYAMLError, data: bytes) -> tuple[int, int, str]:
    """A line and a column, both from 0, and what is wrong there."""
    mark, start = error.problem_mark, error.context_mark
    assert mark is not None
    lines = [*re.split(r"\r\n?|\n", data.decode("utf-8-sig", "replace")), ""]
    last = min(mark.line, len(lines) - 1)
    # A key that lacks its colon is only noticed on the next line that holds anything.
    earlier = [at for at in range(last) if lines[at].strip()][-1:]
    is_late = "expected ':'" in str(error.problem) or "mapping values" in str(error.problem)
    suspects = [last, *earlier] if is_late else [last]
    for slips, numbers in ((_ANYWHERE, range(len(lines))), (_NEAR, suspects)):
        for pattern, message in slips:
            for number in numbers:
                if found := re.search(pattern, lines[number][:_LONGEST_LINE]):
                    return number, found.start(1), message.format(found[1])
    context = f" ({error.context} from line {start.line + 1})" if start else ""
    is_layout = is_late or "block" in str(error.context)
    hint = ". Check the indent and the colons here and on the line above." if is_layout else ""
    return mark.line, mark.column, f"not valid YAML: {error.problem}{context}{hint}"
