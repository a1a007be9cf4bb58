# The data sets are on other people's servers. This finds a dead address before a reader does.
name: Check the download addresses

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  addresses:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: make setup
      - run: .venv/bin/python -m book._tools.addresses
