name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      FEWLABELS_REQUIRE_DATA: "1"
      CHROMIUM: google-chrome # the runner has it, and Ubuntu's own Chromium is a snap
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: make test
