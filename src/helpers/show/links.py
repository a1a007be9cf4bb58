"""Where a chapter's links lead when the notebook is alone, as it is in Colab."""

import re

COLAB_BRANCH = "gh-pages"  # Colab opens notebooks from a GitHub branch, not from a web site


def repository(source: str) -> tuple[str, str] | None:
    """OWNER/REPOSITORY and the commit, if the package's source is on GitHub."""
    pattern = r"git\+https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:@(.+))?"
    found = re.fullmatch(pattern, source)
    return (found[1], found[2] or "HEAD") if found else None


def colab_folder(name: str) -> str:
    """The address under which Colab opens the published notebooks of the repository `name`."""
    return f"https://colab.research.google.com/github/{name}/blob/{COLAB_BRANCH}/notebooks/"


def with_absolute_links(markdown: str, source: str) -> str:
    """Aim links to other chapters at Colab, and links to the book's other pages at GitHub."""
    if not (found := repository(source)):
        return markdown
    name, commit = found
    markdown = markdown.replace("](../", f"](https://github.com/{name}/blob/{commit}/")
    return re.sub(r"\]\((?=\w+\.ipynb[#)])", f"]({colab_folder(name)}", markdown)
