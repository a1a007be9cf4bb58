import re

from tests.support import ROOT


def test_the_api_pages_examples_run(capsys):
    page = (ROOT / "book" / "reference" / "api.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    predicted, scored, searched, merged, compared, *verdicts = capsys.readouterr().out.splitlines()
    assert (scored, searched) == ("(3,)", "['epsilon', 'momentum', 'rate', 'sigma']")
    assert predicted.startswith("[1]")
    assert compared.startswith("Estimate(value=0.")
    assert merged == "[1.] (500, 1)"
    assert verdicts == ["fails", "violated", "holds"]


def test_the_readmes_links_lead_to_files():
    links = re.findall(r"\]\(([^)]+)\)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert links
    assert [link for link in links if not (ROOT / link).exists()] == []
