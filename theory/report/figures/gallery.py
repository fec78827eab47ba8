"""README.md in the folder of the figures."""

from collections.abc import Iterable, Mapping, Sequence

from theory.report.figures.chart import Chart, Skipped
from theory.report.figures.files import MAKER
from theory.report.markup import markdown, markdown_text

NAME = "README.md"

_HEAD = f"""# Figures

`{MAKER}` draws this folder and writes this page, without training. Each figure says what was run, and at what
scale. Its plotted numbers lie beside it as CSV. To make one for a slide:

```console
$ paper-checks figures barboni_theorem4 --format svg --style talk --out slides
```"""


def gallery(
    sections: Mapping[str, Iterable[str]], made: Mapping[str, Chart | Skipped], formats: Sequence[str]
) -> str:
    blocks, shown = [_HEAD], [form for form in formats if form != "pdf"][:1]
    for heading, names in sections.items():
        blocks.append(f"## {heading}")
        for name in names:
            blocks.append(f"### `{name}`")
            if isinstance(chart := made[name], Skipped):
                blocks.append(f"Skipped: {markdown(str(chart))}")
                continue
            blocks += [f"![{markdown_text(chart.title)}]({name}.{form})" for form in shown]
            blocks += [f"**{markdown_text(chart.caveat)}**"] * bool(chart.caveat)
            blocks.append(markdown_text(chart.note))
            blocks.append(" · ".join(f"[{form.upper()}]({name}.{form})" for form in (*formats, "csv")))
    return "\n\n".join(blocks) + "\n"
