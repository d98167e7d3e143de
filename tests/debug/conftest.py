import os

import pytest

from support.npm import REFERENCE_APP, REPOSITORY, copy_app
from support.project import Project, node

SOURCES = {
    "app/base.js": "import './prices';\n",
    "app/prices.js": """
        // 价格 😀
        export function checkPrice(price) {
          if (price < 0) { const sign = /日本😀/.source; throw new Error(`negative ${sign}`); }
          return price;
        }
        globalThis.kept = [checkPrice];
    """,
    "app/shop.ts": """
        import {checkPrice} from './prices';
        const addToCart = (price: number): number => {
          return /é😀日/.test('茶') ? 0 : 1 + checkPrice(price);
        };
        (globalThis as any).alsoKept = addToCart;
        try {
          addToCart(-1);
        } catch (error: any) {
          ((globalThis as any).print ?? console.log)(error.stack);
        }
    """,
}


@pytest.fixture(scope="session")
def crash_sources():
    """A base that throws when a business bundle calls it, after text that is not ASCII."""
    return SOURCES


@pytest.fixture(scope="session")
def metro_app(tmp_path_factory):
    """Those sources among React Native's packages, with Metro's build of them in metro/."""
    folder = tmp_path_factory.mktemp("metro")
    app = Project(copy_app(REFERENCE_APP, folder / "app"), folder / "cache").write(SOURCES)
    script = REPOSITORY / "benchmarks" / "peers" / "metro-split.js"
    env = {**os.environ, "METRO_CACHE": str(folder / "metro"), "METRO_WORKERS": "1"}
    for role, entry in (("base", "base.js"), ("business", "shop.ts")):
        output = f"metro/{entry.split('.')[0]}.bundle"
        node(script, role, f"app/{entry}", output, "ios", cwd=app.root, env=env)
    return app
