import type { Choice } from "./chooser";
import { byId, closest, html, matches, moveTo, onRetry, part } from "./dom";
import { type Drag, hint, track } from "./drag";
import type { Editor } from "./editor";
import { centre, contains, grow, headerHeight, overlaps, snap } from "./geometry";
import { notify, start } from "./notify";
import type { Op, Point } from "./protocol";
import { Targets, verdicts } from "./targets";

/** Something that can be added to the canvas. */
interface Entry {
  label: string;
  type: string;
  /** What the template has to import to know the type. */
  imports: string;
  /** A catalog item, which adds a node for that item to stand in for. */
  substitute: boolean;
  /** The catalog item from which the type has to be copied, if it does. */
  item: string;
  icon: Node | undefined;
}

const cardWidth = 176;

/** The list of types and catalog items beside the canvas. The server renders it. */
export class Palette {
  entries: Entry[] = [];
  private readonly list = part("palette-list");
  private readonly search = byId("palette-search", HTMLInputElement);
  /** The version of the list that the draft calls for, and that of the one that is shown or on its way. */
  private wanted = "";
  private version = "";

  constructor(private readonly editor: Editor) {
    editor.revised.listen(({ palette }) => {
      this.wanted = palette;
      void this.load();
    });
    onRetry(this.list, () => void this.load());
    this.search.addEventListener("input", () => {
      this.filter();
    });
    part("palette").addEventListener("keydown", this.walk);
    this.list.addEventListener("pointerdown", (event) => {
      const element = closest(event, "[data-type]");
      if (element && event.button === 0) track(event, () => this.drag(entryOf(element)));
    });
    this.list.addEventListener("click", (event) => {
      const element = closest(event, "[data-type]");
      if (element) start(this.add(entryOf(element)));
    });
  }

  choices(): Choice<Entry>[] {
    return this.entries.map((entry) => ({ value: entry, label: entry.label, detail: entry.type, icon: entry.icon }));
  }

  /** Adds a node without a drag: onto the selected node if that can host it, or else where there is room. */
  async add(entry: Entry, place?: Point): Promise<void> {
    const selected = place ? undefined : this.editor.selection.node;
    const answer = selected && (await verdicts(this.editor, { type: entry.type, import: entry.imports }));
    const hosted = selected && answer?.reasons[selected.id] === "";
    await this.put(entry, hosted ? { host: selected.id } : { at: this.freeSpot(place) });
  }

  /** Adds a node on a host or at a place, and returns its name. */
  async put(
    { type, imports, substitute, item }: Entry,
    where: { host?: string; at?: Point },
  ): Promise<string | undefined> {
    let op: Op = { op: "add_node", type, import: imports, directives: substitute ? ["substitute"] : [], ...where };
    if (item) {
      const ops = (await (await this.editor.ask(`palette/${item}`)).json()) as Op[];
      op = { op: "batch", ops: [...ops.slice(0, -1), { ...ops.at(-1), ...where }] };
    }
    const result = await this.editor.run(op);
    this.editor.showCanvas();
    return result?.created?.[0];
  }

  private freeSpot(near = centre(this.editor.viewport.visible())): Point {
    const box = { ...cornerFor(near), w: cardWidth, h: headerHeight };
    const roots = this.editor.scene.guests("");
    while (roots.some((card) => overlaps(grow(card, 32), box))) box.y += 24;
    return { x: box.x, y: box.y };
  }

  private async load(): Promise<void> {
    const version = this.wanted;
    if (version === this.version) return;
    this.version = version;
    this.list.ariaBusy = "true";
    const markup = await this.editor
      .ask("palette")
      .then((response) => response.text())
      .catch(() => undefined);
    if (version !== this.version) return;
    this.list.ariaBusy = null;
    if (markup === undefined) {
      this.version = "";
      this.list.dataset.state = "failed";
      return;
    }
    this.list.innerHTML = markup;
    this.entries = this.buttons().map(entryOf);
    this.filter();
  }

  private buttons(): HTMLElement[] {
    return [...this.list.querySelectorAll<HTMLElement>("[data-type]")];
  }

  private filter(): void {
    const query = this.search.value.trim();
    for (const element of this.buttons()) element.hidden = !matches(`${element.textContent} ${element.title}`, query);
    for (const group of this.list.querySelectorAll("details")) {
      group.hidden = !group.querySelector("[data-type]:not([hidden])");
      group.open = query !== "" || !("folded" in group.dataset);
    }
    part("palette-none").hidden = this.buttons().some(({ hidden }) => !hidden);
  }

  /** Arrow keys walk from the search box through the entries, and Enter in the box takes the best one. */
  private readonly walk = (event: KeyboardEvent): void => {
    const shown = this.buttons().filter((element) => element.checkVisibility());
    const stops = [this.search, ...shown];
    const at = stops.indexOf(event.target as HTMLElement);
    const query = this.search.value.trim().toLowerCase();
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0 && query) {
      (shown.find((element) => entryOf(element).label.toLowerCase().startsWith(query)) ?? shown[0])?.click();
    } else return;
    event.preventDefault();
  };

  private drag(entry: Entry): Drag {
    const { editor } = this;
    const { scene, viewport } = editor;
    const ghost = html("div", "palette-ghost", entry.icon?.cloneNode(true) ?? "", entry.label);
    document.body.append(ghost);
    let last: PointerEvent | undefined;

    const aim = (event: PointerEvent) => {
      const pointer = viewport.pointAt(event);
      const onCanvas = contains(viewport.visible(), pointer);
      const under = onCanvas ? scene.cardAt(pointer) : undefined;
      const host = hosts.around(under);
      return { pointer, onCanvas, under, host, refusal: under && !host ? hosts.reason(under) : undefined };
    };
    const preview = (): void => {
      if (!last) return;
      const { under, host, refusal } = aim(last);
      hosts.aim(host ?? (refusal ? under : undefined));
      hint(last, host ? { text: `Host on ${host.title}` } : refusal ? { text: refusal, refused: true } : undefined);
    };
    const hosts = new Targets(editor, { type: entry.type, import: entry.imports }, () => {
      hosts.light();
      preview();
    });

    return {
      move(event) {
        last = event;
        moveTo(ghost, { x: event.clientX, y: event.clientY });
        preview();
      },
      drop: async (event) => {
        hosts.close();
        await hosts.known.catch(() => undefined);
        const { pointer, onCanvas, under, host, refusal } = aim(event);
        if (!onCanvas) return;
        if (refusal) notify(refusal);
        const at = under ? this.freeSpot(pointer) : cornerFor(pointer);
        await this.put(entry, host ? { host: host.id } : { at });
      },
      end() {
        hosts.close();
        ghost.remove();
      },
    };
  }
}

/** The corner of a new card whose centre is at p. */
function cornerFor(p: Point): Point {
  return { x: snap(p.x - cardWidth / 2), y: snap(p.y - headerHeight / 2) };
}

function entryOf(element: HTMLElement): Entry {
  const { type = "", import: imports = "", item = "" } = element.dataset;
  const icon = element.querySelector("svg") ?? undefined;
  return { label: element.textContent.trim(), type, imports, substitute: "substitute" in element.dataset, item, icon };
}
