import { chooseTarget, dragArrow, type Plug } from "./connect";
import { button, byId, html, moveTo, part, plural, rectangle, shape } from "./dom";
import { track } from "./drag";
import type { Editor } from "./editor";
import { grow, headerHeight } from "./geometry";
import { announce, start } from "./notify";
import type { Palette } from "./palette";
import type { Card, Point } from "./protocol";

/** Requirements past this many are reached through the connect command. */
const mostHandles = 8;

/** Draws the selection, and the handles from which its requirements are dragged. */
export function markSelection(editor: Editor, palette: Palette): void {
  const { scene, selection, viewport } = editor;
  const marks = byId("selected", SVGGElement);
  const handles = part("handles");
  let anchors = new Map<HTMLElement, Point>();

  const handle = (plug: Plug, className: string, label: string, ...children: string[]): HTMLElement => {
    const choose = (): void => {
      start(chooseTarget(editor, palette, plug));
    };
    const element = button(className, choose, ...children);
    element.ariaLabel = label;
    element.title = `${label}: drag to a node, or click to choose`;
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      viewport.element.focus();
      track(event, () => dragArrow(editor, palette, plug));
    });
    return element;
  };
  const nodeHandles = (source: Card): [HTMLElement, Point][] => {
    // Every type inherits "dependency", which is seldom what one is after.
    const requirements = (source.requirements ?? [])
      .toSorted((a, b) => Number(a === "dependency") - Number(b === "dependency"))
      .slice(0, mostHandles);
    if (requirements.length === 0) return [];
    const chips = requirements.map((requirement) =>
      handle({ source, requirement }, "handle-chip", `Connect ${requirement}`, requirement),
    );
    const dot = handle({ source, requirement: "" }, "handle-dot", `Connect ${source.title}`);
    return [
      [dot, { x: source.x + source.w, y: source.y + headerHeight / 2 }],
      [html("div", "handle-chips", ...chips), { x: source.x, y: source.y + source.h }],
    ];
  };
  const arrowHandles = (): [HTMLElement, Point][] => {
    const { arrow } = selection;
    const source = arrow && scene.cards.get(arrow.from);
    const tip = arrow?.route.at(-1);
    if (!arrow || !source || !tip) return [];
    const plug = { source, requirement: arrow.requirement, index: arrow.index };
    return [[handle(plug, "handle-dot", `Reconnect ${arrow.requirement}`), tip]];
  };

  const place = (): void => {
    for (const [element, at] of anchors) moveTo(element, viewport.onCanvas(at));
  };
  const draw = (): void => {
    const { cards, node, arrow } = selection;
    const attached = node
      ? [...scene.arrows.values()].filter(({ from, to }) => from === node.id || to === node.id)
      : [];
    const arrows = shape("g", { class: arrow ? "mark-arrows is-selected" : "mark-arrows" });
    arrows.append(...scene.copiesOf({ arrows: (arrow ? [arrow] : attached).map(({ id }) => id) }));
    const outlines = cards.map((card) => rectangle(grow(card, 1), "mark-selected"));
    marks.replaceChildren(arrows, ...outlines, ...cards.flatMap((card) => scene.ornamentsOf(card)));
    anchors = new Map(node ? nodeHandles(node) : arrowHandles());
    if (handles.contains(document.activeElement)) viewport.element.focus();
    handles.replaceChildren(...anchors.keys());
    place();
    part("selection-bar").hidden = cards.length < 2;
    part("selection-count").textContent = `${cards.length} selected`;
  };

  scene.changed.listen(draw);
  viewport.moved.listen(place);
  selection.changed.listen((origin) => {
    draw();
    if (origin !== "source") announce(describe(editor));
  });
}

function describe({ scene, selection }: Editor): string {
  const { cards, node, arrow } = selection;
  if (arrow) return `${arrow.from}, ${arrow.requirement}: ${scene.cards.get(arrow.to)?.title ?? ""}`;
  if (node) return node.host ? `${node.description}, on ${node.host}` : node.description;
  return `${plural(cards.length, "node")} selected`;
}
