# Readers get the newest libraries, and not our pins. This finds a breaking release first.
name: Test with the newest libraries

on:
  schedule:
    - cron: "47 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      FEWLABELS_REQUIRE_DATA: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - run: pip install torch --index-url https://download.pytorch.org/whl/cpu
      - run: pip install -e ".[dev]"
      - run: pytest -q --ignore tests/site
      - run: python -m book._tools.execute
