"""Takes screenshots of a page on a phone and on a desktop, in the light and the dark theme."""

import argparse
import json
from pathlib import Path

from tests.browser.browsers import BROWSERS, SCREENS, program, started


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.browser", description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("folder", type=Path, help="where the screenshots go")
    parser.add_argument(
        "places", nargs="*", default=["body"], help="CSS selectors of what to bring into view"
    )
    parser.add_argument("--browser", choices=BROWSERS, default="chromium")
    options = parser.parse_args()
    if program(options.browser) is None:
        parser.error(f"no {options.browser} on PATH")
    options.folder.mkdir(parents=True, exist_ok=True)
    for theme in ("light", "dark"):
        with started(options.browser, theme) as browser:
            for screen, size in SCREENS.items():
                browser.open(options.page, *size)
                for number, selector in enumerate(options.places, 1):
                    browser.bring_into_view(f"document.querySelector({json.dumps(selector)})")
                    file = options.folder / f"{options.browser}-{screen}-{theme}-{number}.png"
                    file.write_bytes(browser.screenshot())
                    print(file)


if __name__ == "__main__":
    main()
