"""The report as it will be exported, a panel for each section."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dash import NoUpdate, html, no_update

from components.framework import Children, Node, View, dense, panel
from components.framework.cards import waiting
from components.framework.journal import html_journal_table
from components.framework.tables import html_table
from components.framework.wiring import attributes, labelled
from components.report.redrawing import card_contents
from reports.documents.composition import Composition, Section
from reports.documents.document import Block, Paragraph, Picture, Pictures, Title
from reports.documents.report import choice_of, closing_blocks, subtitle_of
from reports.documents.sections import Sources, own_words, section_blocks
from reports.journal.table import JournalTable
from reports.table import table_notes
from workspace.history.scores import Scoring, scorings_of


def preview(view: View, composition: Composition) -> Node:
    """A section's own words are drawn apart from the rest, so that typing never redraws a plot."""
    parts: list[Node] = [
        dense.H3(composition.title or view.workspace.name, className="title"),
        dense.P(subtitle_of(view.dataset.as_read), className="note"),
    ]
    scorings = scorings_of(view.store, view.workspace)
    for section in composition.sections:
        view.visit.path += f"/{section.number}"  # So that it keeps its content when it moves.
        rest = panel(
            _section,
            view,
            replace(section, text=""),
            composition.changes_step(section),
            scorings if section.kind in ("summary", "validation") else [],
        )
        view.visit.path = view.visit.path.rpartition("/")[0]
        words = html.Div(_nodes(own_words(section)), **attributes(data_words=str(section.number)))
        parts.append(html.Div([words, rest], key=str(section.number)))
    parts.append(panel(_closing, view, composition.steps, composition.history))
    return html.Div(
        html.Div(parts, className="page"),
        className="report-preview",
        role="region",
        tabIndex=0,
        **labelled("Preview"),
    )


def _sources(view: View, scorings: Sequence[Scoring] = ()) -> Sources:
    return Sources(
        view.dataset.as_read,
        view.steps,
        lambda step: view.fit_of(view.spec_at(step)),
        lambda own: card_contents(view.workspace, own),
        scorings,
        view.workspace.rows - len(view.dataset),
    )


def _section(view: View, section: Section, names_step: bool, scorings: Sequence[Scoring]) -> Children:
    if section.kind == "text":
        return None
    if not view.visit.second_pass():
        return waiting("Drawing")
    return _nodes(section_blocks(section, _sources(view, scorings), names_step))


def _closing(view: View, steps: list[int], history: bool) -> Children | NoUpdate:
    if not view.visit.second_pass():
        return no_update
    return _nodes(closing_blocks(choice_of(view.store, view.workspace, steps), _sources(view), history))


def _nodes(blocks: Iterable[Block]) -> Node:
    return dense.Fragment([_node(block) for block in blocks])


def _node(block: Block) -> Node:
    match block:
        case Title(text):
            return dense.H4(text)
        case Paragraph(text, style, lead):
            return dense.P([dense.B(f"{lead} ") if lead else None, text], className=style)
        case Pictures(row, places):
            return dense.Div([*map(_picture, row)], className="pictures", style={"--across": places})
    caption = dense.P(block.title, className="caption") if block.title else None
    named = replace(block, title=block.title or "Table")
    if isinstance(named, JournalTable):
        return dense.Div([caption, html_journal_table(named)], className="tabled")
    return dense.Div([caption, html_table(replace(named, notes=table_notes(named)))], className="tabled")


def _picture(picture: Picture) -> Node:
    image = dense.Img(src=f"data:image/png;base64,{b64encode(picture.png).decode()}", alt=picture.description)
    caption = dense.Figcaption([dense.B(f"{picture.name}. "), picture.caption], className="note")
    return dense.Element("figure", [image, caption if picture.name else None])
