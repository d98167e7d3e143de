import pytest

from support.apps import base, business, targets

FILES = {
    "app/BUILD.yaml": targets(base=base()),
    "app/base.js": "import '../lib/secret/key';",
    "lib/open.js": "import './secret/key';",
    "lib/secret/key.js": "",
    "shop/BUILD.yaml": targets(shop=business(base="//app:base")),
    "shop/index.js": "import './cart';",
    "shop/cart.js": "import '../lib/open';\nimport '../lib/secret/key';",
}


def library(*visibility):
    declared = {"rule": "js_library", "srcs": ["secret/**"], "visibility": ["//app", *visibility]}
    return {"lib/BUILD.yaml": targets(secret=declared)}


@pytest.mark.parametrize("allowed", ["public", "//shop/...", "//shop:shop", "//shop:__pkg__"])
def test_narrowing_visibility_fails_a_cached_bundle_with_the_import_chain(project, allowed):
    project.write(FILES).write(library(allowed)).build("//shop")
    message = project.write(library("//shop:other", "//shopping/...")).error("//shop")
    assert "shop/cart.js:2:8: lib/secret/key.js belongs to //lib:secret" in message
    assert "not visible to //shop" in message
    assert "imported from shop/index.js" in message


def test_a_context_is_judged_by_the_file_that_asks_for_it(project):
    private = {"rule": "js_library", "visibility": "private"}
    files = {
        "app/BUILD.yaml": targets(base=base(), own=private),
        "app/base.js": "require.context('.', false, /page/);",
        "app/page.js": "",
        "lib/secret/key.js": "",
        "lib/BUILD.yaml": targets(secret={**private, "srcs": "secret/*.js"}),
    }
    project.write(files).build("//app:base")
    message = project.write({"app/page.js": "require.context('../lib/secret');"}).error(
        "//app:base"
    )
    assert "app/page.js:1:" in message
    assert "lib/secret/key.js belongs to //lib:secret" in message
