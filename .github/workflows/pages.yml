# Builds the book on real data and deploys it to GitHub Pages. Colab opens notebooks only from a
# branch, so those of the site are also pushed to gh-pages.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    env:
      FEWLABELS_REQUIRE_DATA: "1"
      FEWLABELS_SOURCE: git+https://github.com/${{ github.repository }}@${{ github.sha }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: make book
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - name: Push the notebooks for Colab
        working-directory: _build/html
        env:
          TOKEN: ${{ github.token }}
        run: |
          git init --quiet --initial-branch gh-pages
          git add notebooks/*.ipynb
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --quiet --message "Publish $GITHUB_SHA"
          git push --force "https://x-access-token:$TOKEN@github.com/$GITHUB_REPOSITORY" gh-pages

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
