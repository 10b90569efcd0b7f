import type { Commands } from "./commands";
import { byId, closest, rectangle } from "./dom";
import { type Drag, track } from "./drag";
import type { Editor } from "./editor";
import { encloses, span } from "./geometry";
import { dragSelection } from "./move";
import { start } from "./notify";
import type { Arrow } from "./protocol";

/** How near to an arrow, on the screen, a click has to be. */
const arrowReach = 5;

/** Makes the canvas answer to mouse, pen and touch. */
export function watchPointer(editor: Editor, commands: Commands): void {
  const { scene, selection, viewport } = editor;
  const canvas = viewport.element;
  const onControl = (event: Event): boolean => closest(event, ".canvas-control") !== null;
  watchSpace(canvas);
  watchFocus(canvas);

  canvas.addEventListener("pointerdown", (event) => {
    if (onControl(event) || event.button > 1) return;
    event.preventDefault();
    canvas.focus();
    const card = scene.cardAt(viewport.pointAt(event));
    const arrow = arrowAt(editor, event);
    const deselect = (): void => {
      if (!event.shiftKey) selection.set([]);
    };

    if (event.button === 1 || canvas.classList.contains("is-panning")) {
      track(event, () => pan(editor, event));
    } else if (arrow) {
      selection.setArrow(arrow.id);
    } else if (!card) {
      track(event, () => (event.pointerType === "touch" ? pan : boxSelect)(editor, event), deselect);
    } else if (event.shiftKey || event.ctrlKey || event.metaKey) {
      selection.toggle(card.id);
    } else {
      if (!selection.has(card.id)) selection.set([card.id]);
      const selectAlone = (): void => {
        selection.set([card.id]);
      };
      track(event, () => dragSelection(editor, event), selectAlone);
    }
  });
  canvas.addEventListener("pointermove", (event) => {
    editor.pointer = viewport.pointAt(event);
  });
  canvas.addEventListener("pointerleave", () => {
    editor.pointer = undefined;
  });
  canvas.addEventListener("dblclick", (event) => {
    if (onControl(event) || arrowAt(editor, event)) return;
    commands.run(scene.cardAt(viewport.pointAt(event)) ? "rename" : "add");
  });
  canvas.addEventListener("contextmenu", (event) => {
    if (onControl(event)) return;
    event.preventDefault();
    if (event.button === 2) selectForMenu(editor, event);
    start(commands.menu({ x: event.clientX, y: event.clientY }));
  });
}

function selectForMenu(editor: Editor, event: MouseEvent): void {
  const { scene, selection, viewport } = editor;
  const card = scene.cardAt(viewport.pointAt(event));
  const arrow = arrowAt(editor, event);
  if (arrow) selection.setArrow(arrow.id);
  else if (!card || !selection.has(card.id)) selection.set(card ? [card.id] : []);
}

/** While Space is held, a drag pans. */
function watchSpace(canvas: HTMLElement): void {
  const hold = (event: KeyboardEvent): void => {
    if (event.key !== " " || event.target !== canvas) return;
    event.preventDefault();
    canvas.classList.toggle("is-panning", event.type === "keydown");
  };
  canvas.addEventListener("keydown", hold);
  canvas.addEventListener("keyup", hold);
  canvas.addEventListener("blur", () => canvas.classList.remove("is-panning"));
}

/** The canvas has the focus nearly always, so it shows a ring only when it was reached by keyboard. */
function watchFocus(canvas: HTMLElement): void {
  canvas.addEventListener("keyup", ({ key }) => {
    if (key === "Tab" || key === "F6") canvas.classList.add("is-tabbed");
  });
  for (const type of ["blur", "pointerdown"]) canvas.addEventListener(type, () => canvas.classList.remove("is-tabbed"));
}

/** The arrow under the pointer. Where several share a line, each click takes the next. */
function arrowAt({ scene, selection, viewport }: Editor, event: MouseEvent): Arrow | undefined {
  const near = scene.arrowsAt(viewport.pointAt(event), Math.min(arrowReach / viewport.zoom, 2 * arrowReach));
  const next = near[(near.findIndex(({ id }) => id === selection.arrow?.id) + 1) % near.length];
  return next ?? scene.arrows.get(closest(event, "[data-edge]")?.dataset.edge ?? "");
}

function pan({ viewport }: Editor, down: PointerEvent): Drag {
  let last = down;
  return {
    move(event) {
      viewport.panBy(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    },
  };
}

function boxSelect({ scene, selection, viewport }: Editor, down: PointerEvent): Drag {
  const from = viewport.pointAt(down);
  const kept = down.shiftKey ? selection.cards : [];
  const wire = byId("wire", SVGGElement);
  return {
    scrolls: viewport,
    move(event) {
      const box = span(from, viewport.pointAt(event));
      wire.replaceChildren(rectangle(box, "mark-box"));
      const inside = [...scene.cards.values()].filter((card) => encloses(box, card));
      selection.set([...kept, ...inside].map(({ id }) => id));
    },
    end() {
      wire.replaceChildren();
    },
  };
}
