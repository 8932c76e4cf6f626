"""One page that shows the figures of all the demos, as panels that reflow."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from grouping.plot.panels import Panel

_STYLE = """
body { max-width: 1400px; margin: 0 auto; padding: 20px; background: #fff; color: #1d2329;
  font: 16px/1.5 system-ui, sans-serif; }
h1 { margin: 0; } h2 { margin: 0; font-size: 22px; }
p { max-width: 75ch; margin: 8px 0; }
a { color: #0072b2; }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; margin: 16px 0; }
section { margin-top: 28px; padding-top: 20px; border-top: 1px solid #dde1e5; }
code { padding: 2px 8px; border-radius: 4px; background: #f4f6f8; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr));
  gap: 20px; margin-top: 12px; }
figure { margin: 0; }
figcaption span { display: block; color: #5c6670; font-size: 14px; }
.window { position: relative; overflow: hidden; }
.window img { position: absolute; }
.moving { animation: play 5s infinite; }
@keyframes play { 60%, to { transform: translateY(var(--last)); } }
section:has(:checked) .moving { animation-play-state: paused; }
@media (prefers-reduced-motion) { .moving { animation: none; transform: translateY(var(--last)); } }
"""


@dataclass(frozen=True)
class Exhibit:
    name: str
    title: str
    story: str  # what people see
    finding: str  # what the model did in this run
    picture: str  # a file beside the page
    panels: Sequence[Panel]


def write_gallery(path: Path, exhibits: Sequence[Exhibit]) -> None:
    links = "".join(f'<a href="#{escape(e.name)}">{escape(e.title)}</a>' for e in exhibits)
    path.write_text(
        f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>vgroup demos</title>
<link rel="icon" href="data:,">
<style>{_STYLE}</style>
<h1>vgroup demos</h1>
<p>In each display, the model was given the pixels alone.</p>
<nav>{links}</nav>
{"".join(map(_section, exhibits))}</html>
""",
        encoding="utf-8",
    )


def _section(exhibit: Exhibit) -> str:
    name, finding, picture = map(escape, (exhibit.name, exhibit.finding, exhibit.picture))
    moves = any(panel.frames > 1 for panel in exhibit.panels)
    return f"""<section id="{name}">
<h2>{escape(exhibit.title)}</h2>
<p>{escape(exhibit.story)}</p>
{f"<p><b>In this run:</b> {finding}</p>" if finding else ""}
<p><code>vgroup demo {name}</code> <a href="{picture}">The whole figure</a></p>
{'<label><input type="checkbox"> Pause</label>' if moves else ""}
<div class="panels">{"".join(map(_figure, exhibit.panels))}</div>
</section>
"""


def _figure(panel: Panel) -> str:
    """A window on the figure's file."""
    left, top, width, height = panel.box
    place = (
        f"left: {-left / width:.3%}; top: {-top / height:.3%}; width: {panel.across / width:.3%}"
    )
    if steps := panel.frames - 1:
        place += f"; --last: {-steps / panel.frames:.4%}; animation-timing-function: steps({steps})"
    moving, title = ' class="moving"' * bool(steps), escape(panel.title)
    return f"""<figure><div class="window" style="aspect-ratio: {width} / {height}">
<img src="{escape(panel.file)}" alt="{title}"{moving} style="{place}"></div>
<figcaption><b>{title}</b> <span>{escape(panel.note)}</span></figcaption></figure>
"""
