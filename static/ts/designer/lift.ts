import { byId, polyline, rectangle, shape } from "./dom";
import type { Editor } from "./editor";
import { elbow, extent, grow, overlaps, shifted, snap } from "./geometry";
import type { Arrow, Box, Card, Op, Point } from "./protocol";

/** How near on the screen a card's side has to come to another's to line up with it. */
const magnetism = 6;

/** The selected cards while they are moved: copies above the picture, which itself need not be redrawn. */
export class Lift {
  readonly cards: Card[];
  /** The cards and all that they hold. */
  readonly ids: ReadonlySet<string>;
  offset: Point = { x: 0, y: 0 };

  private readonly copies = shape("g", {});
  private readonly ties = shape("g", {});
  private readonly guides = shape("g", {});
  private readonly originals: Element[];
  private readonly stretched: Arrow[];

  constructor(private readonly editor: Editor) {
    const { scene, selection } = editor;
    this.cards = scene.outermost(selection.cards);
    const cards = scene.withGuests(this.cards).map(({ id }) => id);
    const ids = new Set(cards);
    this.ids = ids;
    const attached = [...scene.arrows.values()].filter(({ from, to }) => ids.has(from) || ids.has(to));
    this.stretched = attached.filter(({ from, to }) => ids.has(from) !== ids.has(to));
    const carried = attached.filter(({ from, to }) => ids.has(from) === ids.has(to));

    this.copies.append(
      ...scene.copiesOf({ cards, arrows: carried.map(({ id }) => id) }),
      ...this.cards.map((card) => rectangle(grow(card, 1), "mark-selected")),
    );
    this.originals = scene.elementsOf({ cards, arrows: attached.map(({ id }) => id) });
    for (const element of this.originals) element.classList.add("is-lifted");
    byId("lifted", SVGGElement).append(this.ties, this.copies, this.guides);
    editor.viewport.element.classList.add("is-lifting");
  }

  moveBy(offset: Point): void {
    this.offset = offset;
    this.copies.setAttribute("transform", `translate(${offset.x} ${offset.y})`);
    const ties = this.stretched.flatMap((arrow) => {
      const [from, to] = [this.boxOf(arrow.from), this.boxOf(arrow.to)];
      return from && to ? polyline(elbow(from, to), "mark-tie") : [];
    });
    this.ties.replaceChildren(...ties);
  }

  /** Moves by about the offset: in line with a neighbour that is near enough, or else onto the grid. */
  glideBy(offset: Point): void {
    const { scene, viewport } = this.editor;
    const start = extent(this.cards);
    if (!start) return;
    const box = shifted(start, offset);
    const visible = viewport.visible();
    const neighbours = scene
      .guests(this.cards[0]?.host ?? "")
      .filter((card) => !this.ids.has(card.id) && overlaps(card, visible));
    const [beside, above] = (["y", "x"] as const).map((axis) =>
      neighbours.find((card) => Math.abs(card[axis] - box[axis]) * Math.max(viewport.zoom, 0.5) < magnetism),
    );
    const corner = { x: above?.x ?? snap(box.x), y: beside?.y ?? snap(box.y) };
    this.moveBy({ x: corner.x - start.x, y: corner.y - start.y });
    this.guides.replaceChildren(
      ...[beside, above].flatMap((card) => (card ? polyline([card, corner], "mark-guide") : [])),
    );
  }

  /** The operation that leaves the cards where they now are. */
  asMove(): Op {
    return moveOp(this.editor, new Map(this.cards.map((card) => [card, shifted(card, this.offset)])));
  }

  release(): void {
    for (const element of this.originals) element.classList.remove("is-lifted");
    for (const group of [this.copies, this.ties, this.guides]) group.remove();
    this.editor.viewport.element.classList.remove("is-lifting");
  }

  private boxOf(id: string): Box | undefined {
    const card = this.editor.scene.cards.get(id);
    return card && this.ids.has(id) ? shifted(card, this.offset) : card;
  }
}

/** The operation that moves cards to places in the picture. Those that share a host with them stay put. */
export function moveOp({ scene }: Editor, places: Map<Card, Point>): Op {
  const hosts = new Set([...places.keys()].map(({ host }) => host));
  const staying = [...hosts].flatMap((host) => (host === "" ? [] : scene.guests(host)));
  const positions = [...staying, ...places.keys()].map((card) => [card.id, scene.position(card, places.get(card))]);
  return { op: "move", positions: Object.fromEntries(positions) };
}
