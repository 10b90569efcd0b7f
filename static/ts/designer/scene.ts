import { byId, shape } from "./dom";
import { contains, extent, touches } from "./geometry";
import type { Arrow, Box, Card, Point, Rename, SceneUpdate } from "./protocol";
import { Signal } from "./signal";

/** One group of the picture's SVG, whose children the server has drawn. */
class Layer {
  readonly elements = new Map<string, Element>();

  constructor(readonly group: SVGGElement) {}

  put(parts: [id: string, markup: string][]): void {
    const parsed = shape("g", {});
    parsed.innerHTML = parts.map(([, markup]) => markup).join("");
    const fresh = [...parsed.children];
    parts.forEach(([id], i) => {
      const element = fresh[i];
      if (!element) return;
      const old = this.elements.get(id);
      if (old) old.replaceWith(element);
      else this.group.append(element);
      this.elements.set(id, element);
    });
  }

  remove(id: string): void {
    this.elements.get(id)?.remove();
    this.elements.delete(id);
  }
}

/** The picture: its cards and arrows, and their elements. Updates touch only what has changed. */
export class Scene {
  readonly cards = new Map<string, Card>();
  readonly arrows = new Map<string, Arrow>();
  /** Gives the new ids of the cards and arrows that a rename has touched, by their old ones. */
  readonly changed = new Signal<Map<string, string>>();

  private readonly cardLayer = new Layer(byId("cards", SVGGElement));
  private readonly lineLayer = new Layer(byId("lines", SVGGElement));
  private readonly labelLayer = new Layer(byId("labels", SVGGElement));
  private readonly guestsOf = new Map<string, Card[]>();

  update({ whole, cards = [], arrows = [], goneCards = [], goneArrows = [], renamed = [] }: SceneUpdate): void {
    const gone = whole ? absent(this.cards, cards) : goneCards;
    if (!whole && cards.length + arrows.length + gone.length + goneArrows.length === 0) return;
    const added = cards.map(({ id }) => id).filter((id) => !this.cards.has(id));
    const successors = this.successors(renamed, arrows);
    const rehosted = cards.some(({ id, host }) => host !== "" && this.cards.get(id)?.host !== host);
    for (const id of gone) {
      this.cards.delete(id);
      this.cardLayer.remove(id);
    }
    for (const id of whole ? absent(this.arrows, arrows) : goneArrows) {
      this.arrows.delete(id);
      this.lineLayer.remove(id);
      this.labelLayer.remove(id);
    }
    for (const card of cards) this.cards.set(card.id, card);
    for (const arrow of arrows) this.arrows.set(arrow.id, arrow);
    this.cardLayer.put(cards.flatMap(({ id, svg }): [string, string][] => (svg ? [[id, svg]] : [])));
    for (const { id, x, y, svg } of cards) {
      if (!svg) this.cardLayer.elements.get(id)?.setAttribute("transform", `translate(${x} ${y})`);
    }
    this.lineLayer.put(arrows.map(({ id, line }) => [id, line]));
    this.labelLayer.put(arrows.map(({ id, label }) => [id, label]));
    this.index();
    if (rehosted && added.length < this.cards.size) this.raise(cards);
    this.changed.emit(successors);
  }

  private successors(renamed: Rename[], arrows: Arrow[]): Map<string, string> {
    const node = renamed.find(({ kind }) => kind === "node");
    if (!node) return new Map();
    const ids = new Map([[node.from, node.to]]);
    for (const { id, from, requirement, index } of this.arrows.values()) {
      if (from !== node.from) continue;
      const next = arrows.find((a) => a.from === node.to && a.requirement === requirement && a.index === index);
      if (next) ids.set(id, next.id);
    }
    return ids;
  }

  private index(): void {
    this.guestsOf.clear();
    for (const card of this.cards.values()) {
      const siblings = this.guestsOf.get(card.host) ?? [];
      siblings.push(card);
      this.guestsOf.set(card.host, siblings);
    }
  }

  /** Paints cards and their guests last, so that no host covers them. */
  private raise(cards: Card[]): void {
    for (const { id } of this.withGuests(this.outermost(cards))) {
      this.cardLayer.group.append(...this.elementsOf({ cards: [id] }));
    }
  }

  /** The cards directly inside a host, or, for "", on the canvas itself. */
  guests(host: string): Card[] {
    return this.guestsOf.get(host) ?? [];
  }

  /** The cards with all that they hold, each host before its guests. */
  withGuests(cards: Card[]): Card[] {
    return cards.flatMap((card) => [card, ...this.withGuests(this.guests(card.id))]);
  }

  /** The card and the hosts around it, from the inside out. */
  outward(card: Card | undefined): Card[] {
    return card ? [card, ...this.outward(this.cards.get(card.host))] : [];
  }

  /** Those of the cards that are not inside another of them. */
  outermost(cards: Card[]): Card[] {
    const ids = new Set(cards.map(({ id }) => id));
    return cards.filter((card) => !this.outward(card).some((host) => host !== card && ids.has(host.id)));
  }

  /** The cards that are nodes of the template, in reading order. */
  nodes(): Card[] {
    return this.withGuests(this.guests("")).filter(({ dangling }) => !dangling);
  }

  /** The innermost card at a point. */
  cardAt(p: Point, skip?: ReadonlySet<string>, host = ""): Card | undefined {
    const card = this.guests(host).findLast((guest) => !skip?.has(guest.id) && contains(guest, p));
    return card && (this.cardAt(p, skip, card.id) ?? card);
  }

  arrowsAt(p: Point, reach: number): Arrow[] {
    return [...this.arrows.values()].filter(({ route }) => touches(route, p, reach));
  }

  /** A place as the draft keeps it: from the corner of the card's host. */
  position(card: Card, at: Point = card): Point {
    const host = this.cards.get(card.host);
    return { x: at.x - (host?.x ?? 0), y: at.y - (host?.y ?? 0) };
  }

  bounds(): Box | undefined {
    const corners = [...this.arrows.values()].flatMap(({ route }) => route.map((p) => ({ ...p, w: 0, h: 0 })));
    return extent([...this.guests(""), ...corners]);
  }

  elementsOf({ cards = [], arrows = [] }: { cards?: string[]; arrows?: string[] }): Element[] {
    return [
      ...cards.map((id) => this.cardLayer.elements.get(id)),
      ...arrows.map((id) => this.lineLayer.elements.get(id)),
      ...arrows.map((id) => this.labelLayer.elements.get(id)),
    ].filter((element) => element !== undefined);
  }

  /** A copy of what sits on a card's border, to be drawn above an outline. */
  ornamentsOf({ id }: Card): Node[] {
    const copies = this.copiesOf({ cards: [id] });
    for (const copy of copies) copy.replaceChildren(...copy.querySelectorAll(".node-badge, .node-problem"));
    return copies.filter((copy) => copy.hasChildNodes());
  }

  /** Copies of the elements, to be drawn above the picture. */
  copiesOf(parts: { cards?: string[]; arrows?: string[] }): Element[] {
    return this.elementsOf(parts).map((element) => {
      const copy = element.cloneNode(true) as Element;
      copy.removeAttribute("data-node");
      copy.removeAttribute("data-edge");
      return copy;
    });
  }
}

function absent(known: Map<string, unknown>, present: { id: string }[]): string[] {
  const ids = new Set(present.map(({ id }) => id));
  return [...known.keys()].filter((id) => !ids.has(id));
}
