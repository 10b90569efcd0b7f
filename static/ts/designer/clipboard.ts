import type { Command } from "./commands";
import { plural } from "./dom";
import type { Editor } from "./editor";
import { extent, snap } from "./geometry";
import { announce, start } from "./notify";

/** The room between a node and its duplicate. */
const duplicateGap = 48;

/** Nodes are copied as YAML, so they can be pasted into another draft, or into any editor. A host takes its guests along. */
export function clipboardCommands(editor: Editor): Command[] {
  const { scene, selection, viewport } = editor;
  const available = (): number => selection.nodes.length;
  const names = (): string[] => scene.withGuests(scene.outermost(selection.nodes)).map(({ id }) => id);

  const copy = async (nodes: string[]): Promise<void> => {
    const { text = "" } = await editor.apply({ op: "copy", nodes });
    await clipboard().writeText(text);
    announce(`Copied ${plural(nodes.length, "node")}`);
  };
  const cut = async (nodes: string[]): Promise<void> => {
    await copy(nodes);
    await editor.run({ op: "delete_node", nodes });
  };
  const paste = (text: string, { pointer } = editor): Promise<unknown> =>
    editor.run({ op: "paste", text, at: pointer && { x: snap(pointer.x), y: snap(pointer.y) } });
  const duplicate = (): Promise<unknown> => {
    const roots = scene.outermost(selection.nodes).filter(({ host }) => host === "");
    const drop = (extent(roots)?.h ?? 0) + duplicateGap;
    const positions = Object.fromEntries(roots.map(({ id, x, y }) => [id, { x, y: y + drop }]));
    return editor.run({ op: "duplicate", nodes: names(), positions });
  };

  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain");
    if (!text || document.activeElement !== viewport.element) return;
    event.preventDefault();
    start(paste(text));
  });

  return [
    { id: "duplicate", label: "Duplicate", keys: ["Mod+D"], inMenu: true, available, run: duplicate },
    { id: "copy", label: "Copy", keys: ["Mod+C"], inMenu: true, available, run: () => copy(names()) },
    { id: "cut", label: "Cut", keys: ["Mod+X"], inMenu: true, available, run: () => cut(names()) },
    {
      id: "paste",
      label: "Paste",
      keys: ["Mod+V"],
      inMenu: true,
      run: async () => paste(await clipboard().readText()),
    },
  ];
}

function clipboard(): Clipboard {
  if (!window.isSecureContext) throw new Error("Browsers share the clipboard only with sites that use HTTPS.");
  return navigator.clipboard;
}
