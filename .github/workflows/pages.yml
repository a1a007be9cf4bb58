# Builds the book on real data and publishes it on the branch gh-pages, which GitHub Pages serves
# and from which Colab opens the notebooks.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    env:
      FEWLABELS_REQUIRE_DATA: "1"
      FEWLABELS_SOURCE: git+https://github.com/${{ github.repository }}@${{ github.sha }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make book
      - name: Push the site
        working-directory: _build/html
        env:
          TOKEN: ${{ github.token }}
        run: |
          touch .nojekyll
          git init --quiet --initial-branch gh-pages
          git add --all
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --quiet --message "Publish $GITHUB_SHA"
          git push --force "https://x-access-token:$TOKEN@github.com/$GITHUB_REPOSITORY" gh-pages
