import { alignmentCommands } from "./align";
import { askName, pick } from "./chooser";
import { clipboardCommands } from "./clipboard";
import type { Command } from "./commands";
import { chooseHost, chooseTarget } from "./connect";
import type { Editor } from "./editor";
import { announce } from "./notify";
import type { Palette } from "./palette";
import type { Card, Op } from "./protocol";

/** The commands that change the draft. */
export function editingCommands(editor: Editor, palette: Palette): Command[] {
  const { scene, selection } = editor;
  const onNode = (id: string, label: string, keys: string[], run: (node: Card) => unknown): Command => ({
    id,
    label,
    keys,
    inMenu: true,
    available: () => selection.node,
    run: () => selection.node && run(selection.node),
  });
  const step = async (op: Op, outcome = "Done"): Promise<void> => {
    const summary = (await editor.run(op))?.summary;
    if (summary) announce(`${outcome}: ${summary}`);
  };

  return [
    { id: "add", label: "Add a node…", keys: ["A"], inMenu: true, run: () => add(editor, palette) },
    onNode("connect", "Connect…", ["C"], (node) => connect(editor, palette, node)),
    onNode("host", "Host on…", ["H"], (node) => chooseHost(editor, node)),
    onNode("rename", "Rename…", ["F2", "R"], (node) => rename(editor, node)),
    onNode("change-type", "Change type…", ["T"], (node) => changeType(editor, palette, node)),
    ...clipboardCommands(editor),
    {
      id: "delete",
      label: "Delete",
      keys: ["Delete", "Backspace"],
      inMenu: true,
      available: () => selection.arrow ?? selection.cards[0],
      run: () => step(deletion(editor)),
    },
    ...alignmentCommands(editor),
    {
      id: "arrange",
      label: "Arrange automatically",
      inMenu: true,
      available: () => scene.cards.size,
      run: async () => {
        await editor.run({ op: "arrange" });
        editor.fit();
      },
    },
    { id: "undo", label: "Undo", keys: ["Mod+Z"], reach: "outside fields", run: () => step({ op: "undo" }, "Undone") },
    {
      id: "redo",
      label: "Redo",
      keys: ["Mod+Shift+Z", "Mod+Y"],
      reach: "outside fields",
      run: () => step({ op: "redo" }),
    },
  ];
}

async function add(editor: Editor, palette: Palette): Promise<void> {
  const place = editor.selection.node ? undefined : editor.pointer;
  const entry = await pick({ title: "Add a node", choices: palette.choices() });
  if (entry) await palette.add(entry, place);
}

async function connect(editor: Editor, palette: Palette, source: Card): Promise<void> {
  const choices = (source.requirements ?? []).map((name) => ({ label: name, value: name }));
  const requirement =
    choices.length > 1 ? await pick({ title: `Requirement of ${source.title}`, choices }) : (choices[0]?.value ?? "");
  if (requirement !== undefined) await chooseTarget(editor, palette, { source, requirement });
}

function rename(editor: Editor, node: Card): void {
  editor.showCanvas();
  const at = editor.viewport.onScreen({ x: node.x + 42, y: node.y + 6 });
  askName(`Rename ${node.title}`, node.id, at, async (to) => {
    await editor.apply({ op: "rename_node", node: node.id, to });
    editor.selection.set([to]);
  });
}

async function changeType(editor: Editor, palette: Palette, node: Card): Promise<void> {
  const choices = palette.choices().filter(({ value }) => !value.substitute);
  const entry = await pick({ title: `Change the type of ${node.title}`, choices });
  if (entry) await editor.run({ op: "change_type", node: node.id, type: entry.type, import: entry.imports });
}

/** Removes the selected arrow, or the selected nodes and the requirements that selected placeholders stand for. */
function deletion({ scene, selection }: Editor): Op {
  const { arrow, cards, nodes } = selection;
  const arrows = arrow ? [arrow] : cards.flatMap(({ id, dangling }) => (dangling && scene.arrows.get(id)) || []);
  const ops: Op[] = arrows
    .filter(({ from }) => !selection.has(from))
    .sort((a, b) => b.index - a.index) // from the last, so that the others keep their numbers
    .map(({ from, requirement, index }) => ({ op: "disconnect", node: from, requirement, index }));
  if (nodes.length > 0) ops.push({ op: "delete_node", nodes: nodes.map(({ id }) => id) });
  return ops.length === 1 ? ops[0] : { op: "batch", ops };
}
