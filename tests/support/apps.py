"""Small apps that many tests start from."""

BUILD = """
targets:
  base:
    rule: base_bundle
    entry: base.js
    platforms: [ios, android]
  business:
    rule: business_bundle
    entry: index.js
    base: ":base"
"""

HELLO = {
    "app/BUILD.yaml": BUILD,
    "app/base.js": "import './utils';",
    "app/utils.js": "export function printLog(text) { console.log(`[Metro Log] ${text}`); }",
    "app/index.js": "import {printLog} from './utils';\nprintLog('hello world');",
}
IOS = ("//app:base_ios", "//app:business_ios")


def targets(**declared):
    """A BUILD file's content: YAML reads JSON."""
    return {"targets": declared}


def base(entry="base.js", **attributes):
    if not attributes.keys() & {"platforms", "base"}:
        attributes.setdefault("platform", "ios")
    return {"rule": "base_bundle", "entry": entry, **attributes}


def business(entry="index.js", base=":base", **attributes):
    return {"rule": "business_bundle", "entry": entry, "base": base, **attributes}


def genrule(cmd, outs="out.txt", **attributes):
    return {"rule": "genrule", "cmd": cmd, "outs": outs, **attributes}
