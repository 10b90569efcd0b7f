import { toast } from "../app";
import { pick } from "./chooser";
import type { Command } from "./commands";
import { type Editor, views } from "./editor";
import { extent, gridStep } from "./geometry";
import { Lift } from "./lift";
import { start } from "./notify";
import type { Point } from "./protocol";
import type { Source } from "./source";

const zoomStep = 1.25;
const panStep = 64;

/** The commands that select, look and move about, and change nothing. */
export function navigationCommands(editor: Editor, source: Source): Command[] {
  const { scene, selection, viewport } = editor;
  const zoom = (id: string, label: string, keys: string[], level: () => number): Command => ({
    id,
    label,
    keys,
    run: () => viewport.zoomTo(level()),
  });
  return [
    { id: "find", label: "Find a node…", keys: ["/", "Mod+F"], run: () => find(editor) },
    { id: "inspect", label: "Edit properties", keys: ["Enter"], run: () => editor.inspected.emit() },
    {
      id: "reveal",
      label: "Show in the source",
      keys: ["S"],
      inMenu: true,
      available: () => selection.node,
      run: () => source.goToSelection(),
    },
    { id: "next", label: "Select the next node", keys: ["J"], run: () => walk(editor, 1) },
    { id: "previous", label: "Select the previous node", keys: ["K"], run: () => walk(editor, -1) },
    { id: "extend", label: "Also select the next node", keys: ["Shift+J"], run: () => walk(editor, 1, true) },
    {
      id: "next-arrow",
      label: "Select the node's next arrow",
      keys: ["E"],
      available: () => selection.node ?? selection.arrow,
      run: () => nextArrow(editor),
    },
    { id: "all", label: "Select all", keys: ["Mod+A"], run: () => selection.set(scene.cards.keys()) },
    { id: "none", label: "Select nothing", keys: ["Escape"], run: () => selection.set([]) },
    { id: "fit", label: "Zoom to fit", keys: ["Shift+1"], inMenu: true, run: () => editor.fit() },
    {
      id: "fit-selection",
      label: "Zoom to the selection",
      keys: ["Shift+2"],
      available: () => selection.cards.length,
      run: () => viewport.fit(extent(selection.cards) ?? viewport.visible()),
    },
    zoom("zoom-in", "Zoom in", ["+", "=", "Mod+=", "Mod++"], () => viewport.zoom * zoomStep),
    zoom("zoom-out", "Zoom out", ["-", "Mod+-"], () => viewport.zoom / zoomStep),
    zoom("zoom-reset", "Zoom to 100%", ["0", "Shift+0"], () => 1),
    ...views.map(
      (view, i): Command => ({
        id: `view-${view}`,
        label: `Show the ${view === "split" ? "canvas and the source" : view}`,
        keys: [`Alt+Shift+${i + 1}`],
        reach: "everywhere",
        run: () => {
          editor.show(view);
          if (view === "source") source.focus();
          else viewport.element.focus();
        },
      }),
    ),
    { id: "focus", label: "Go to the canvas", keys: ["F6"], reach: "everywhere", run: () => editor.showCanvas() },
    {
      id: "save",
      label: "Save",
      keys: ["Mod+S"],
      reach: "everywhere",
      run: async () => {
        await editor.saved();
        toast("Everything is saved as you work.");
      },
    },
  ];
}

async function find(editor: Editor): Promise<void> {
  const choices = editor.scene.nodes().map(({ id, title, type }) => ({ value: id, label: title, detail: type }));
  const id = await pick({ title: "Find a node", choices });
  if (id === undefined) return;
  editor.showCanvas();
  editor.reveal([id]);
}

function walk(editor: Editor, step: number, keep = false): void {
  const nodes = editor.scene.nodes();
  const selected = editor.selection.nodes;
  const from = nodes.findIndex(({ id }) => id === selected.at(-1)?.id);
  const next = nodes.at(from < 0 ? Math.min(step, 0) : (from + step) % nodes.length);
  if (next) editor.reveal([...(keep ? selected : []), next].map(({ id }) => id));
}

function nextArrow({ scene, selection }: Editor): void {
  const { node, arrow } = selection;
  const owner = node?.id ?? arrow?.from ?? "";
  const own = [...scene.arrows.values()].filter(({ from }) => from === owner);
  const next = own.at(own.findIndex(({ id }) => id === arrow?.id) + 1);
  if (next) selection.setArrow(next.id);
  else selection.set([owner]);
}

const directions: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** The arrow keys move the selection, or, without one, the view. A key held down is one step of undo. */
export function watchArrowKeys(editor: Editor): void {
  const { selection, viewport } = editor;
  let lift: Lift | undefined;
  let saving = false;
  /** What has been pressed while the last move is on its way. */
  let waiting: Point = { x: 0, y: 0 };

  const nudge = (by: Point): void => {
    lift ??= new Lift(editor);
    lift.moveBy({ x: lift.offset.x + by.x, y: lift.offset.y + by.y });
  };
  const settle = async (): Promise<void> => {
    if (!lift || saving) return;
    saving = true;
    await editor.run(lift.asMove());
    lift.release();
    lift = undefined;
    saving = false;
    if (waiting.x === 0 && waiting.y === 0) return;
    nudge(waiting);
    waiting = { x: 0, y: 0 };
    await settle();
  };

  viewport.element.addEventListener("keydown", (event) => {
    const direction = directions[event.key];
    if (!direction || event.altKey || event.target !== viewport.element) return;
    event.preventDefault();
    const step = gridStep * (event.shiftKey ? 5 : 1);
    if (selection.cards.length === 0) viewport.panBy(-direction.x * panStep, -direction.y * panStep);
    else if (saving) waiting = { x: waiting.x + direction.x * step, y: waiting.y + direction.y * step };
    else nudge({ x: direction.x * step, y: direction.y * step });
  });
  for (const type of ["keyup", "blur"]) viewport.element.addEventListener(type, () => start(settle()));
}
