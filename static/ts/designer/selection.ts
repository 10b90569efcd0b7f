import type { Arrow, Card } from "./protocol";
import type { Scene } from "./scene";
import { Signal } from "./signal";

/** Where a selection was made, so that that place does not answer its own change. */
type Origin = "canvas" | "source" | "elsewhere";

/** The selection in the template's terms: nodes, or one assignment of a requirement. */
export interface Selected {
  nodes: string[];
  edge?: { node: string; requirement: string; index: number };
}

/** What this editor has selected: some cards, or one arrow. */
export class Selection {
  readonly changed = new Signal<Origin>();
  private ids = new Set<string>();
  private arrowId: string | undefined;

  constructor(private readonly scene: Scene) {
    scene.changed.listen((successors) => this.follow(successors));
  }

  get cards(): Card[] {
    return [...this.ids].flatMap((id) => this.scene.cards.get(id) ?? []);
  }

  /** The selected cards that are nodes of the template. */
  get nodes(): Card[] {
    return this.cards.filter(({ dangling }) => !dangling);
  }

  /** The node, if it is all that is selected. */
  get node(): Card | undefined {
    return this.ids.size === 1 ? this.nodes[0] : undefined;
  }

  /** The selected arrow, or that of a placeholder that is selected alone. */
  get arrow(): Arrow | undefined {
    const [first, second] = this.cards;
    return this.scene.arrows.get(this.arrowId ?? (first?.dangling && !second ? first.id : ""));
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  set(ids: Iterable<string>, origin: Origin = "canvas"): void {
    const next = new Set(ids);
    if (this.arrowId === undefined && next.size === this.ids.size && [...next].every((id) => this.ids.has(id))) return;
    this.ids = next;
    this.arrowId = undefined;
    this.changed.emit(origin);
  }

  toggle(id: string): void {
    this.set(this.has(id) ? [...this.ids].filter((other) => other !== id) : [...this.ids, id]);
  }

  setArrow(id: string): void {
    this.ids = new Set();
    this.arrowId = id;
    this.changed.emit("canvas");
  }

  describe(): Selected {
    const { arrow } = this;
    if (!arrow) return { nodes: this.nodes.map(({ id }) => id) };
    return { nodes: [], edge: { node: arrow.from, requirement: arrow.requirement, index: arrow.index } };
  }

  /** Goes along with a rename, and lets go of what has gone. */
  private follow(successors: Map<string, string>): void {
    const now = (id: string): string => successors.get(id) ?? id;
    const kept = [...this.ids].map(now).filter((id) => this.scene.cards.has(id));
    if (this.arrowId === undefined) this.set(kept, "source");
    else if (!this.scene.arrows.has(now(this.arrowId))) this.set([]);
    else if (successors.has(this.arrowId)) this.setArrow(now(this.arrowId));
  }
}
