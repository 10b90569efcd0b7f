import { icon, toast } from "../app";
import { askName, type Choice, pick } from "./chooser";
import type { Command } from "./commands";
import { button, byId, html, part } from "./dom";
import type { Editor } from "./editor";
import { start } from "./notify";
import type { Op, Point } from "./protocol";
import type { Source } from "./source";

/** The tree of the draft's files, beside the source. */
export class Files {
  private readonly tree = part("file-tree");
  private readonly input = byId("file-input", HTMLInputElement);
  /** The name that the file being chosen has to get, if an import asks for it. */
  private wanted: string | undefined;

  constructor(
    private readonly editor: Editor,
    private readonly source: Source,
  ) {
    source.opened.listen(() => this.draw());
    this.input.addEventListener("change", () => {
      start(this.upload([...(this.input.files ?? [])], this.wanted));
      this.input.value = "";
    });
    this.input.addEventListener("cancel", () => {
      this.wanted = undefined;
    });
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.type === "drop") start(this.upload([...event.dataTransfer.files]));
    };
    editor.page.addEventListener("dragover", onDrag, true);
    editor.page.addEventListener("drop", onDrag, true);
  }

  commands(): Command[] {
    return [
      { id: "open-file", label: "Open a file…", keys: ["Mod+P"], reach: "everywhere", run: () => this.find() },
      { id: "new-file", label: "New file…", run: () => this.create() },
      { id: "upload", label: "Upload files…", run: () => this.choose() },
    ];
  }

  /** Lets the user choose files from their computer, or one to be stored under the given name. */
  choose(name?: string): void {
    this.wanted = name;
    this.input.multiple = name === undefined;
    this.input.click();
  }

  private async upload(files: File[], name?: string): Promise<void> {
    this.wanted = undefined;
    const ops = await Promise.all(
      files.map(async (file) => ({ op: "write_file", file: name ?? this.placeFor(file), data: await base64(file) })),
    );
    if (ops.length > 0 && (await this.editor.run({ op: "batch", ops }))) {
      toast(`Stored ${ops.map(({ file }) => file).join(", ")} in the draft.`);
    }
  }

  /** A file that an import is waiting for goes where the import looks. */
  private placeFor({ name }: File): string {
    return this.editor.missing.find(({ path }) => path?.split("/").at(-1) === name)?.path ?? name;
  }

  private async find(): Promise<void> {
    const choices = [...this.editor.documents.files.keys()].sort().map((name) => ({ label: name, value: name }));
    const file = await pick({ title: "Open a file", choices });
    if (file !== undefined) this.source.goTo({ file, line: 1, column: 1 });
  }

  private create(): void {
    this.editor.show("source");
    this.ask("Name of the new file", "", below(part("files-title")), (file) => ({ op: "add_file", file }));
  }

  private ask(title: string, initial: string, at: Point, op: (name: string) => Op): void {
    askName(title, initial, at, async (name) => {
      await this.editor.apply(op(name));
      this.source.open(name);
    });
  }

  private async menu(file: string, at: Point): Promise<void> {
    const rename = (): void => this.ask(`Rename ${file}`, file, at, (to) => ({ op: "rename_file", file, to }));
    const refusal = file === this.editor.documents.entry ? "It is the entry template" : undefined;
    const choices: Choice<() => unknown>[] = [
      { label: "Rename…", value: rename },
      { label: "Make it the entry", refusal, value: () => this.editor.run({ op: "set_entry", file }) },
      { label: "Delete", refusal, value: () => this.editor.run({ op: "delete_file", file }) },
    ];
    await (await pick({ title: file, choices, at }))?.();
  }

  private draw(): void {
    const focused = this.tree.contains(document.activeElement);
    const lists = new Map([["", this.tree]]);
    const listOf = (folders: string[]): HTMLElement => {
      const known = lists.get(folders.join("/"));
      if (known) return known;
      const list = html("ul", "file-list");
      const title = html("span", "file-folder", icon("folder"), folders.at(-1) ?? "");
      listOf(folders.slice(0, -1)).append(html("li", "", title, list));
      lists.set(folders.join("/"), list);
      return list;
    };
    this.tree.replaceChildren();
    for (const name of [...this.editor.documents.files.keys()].sort()) {
      listOf(name.split("/").slice(0, -1)).append(this.row(name));
    }
    if (focused) this.tree.querySelector<HTMLElement>("[aria-current=true]")?.focus();
  }

  private row(name: string): HTMLElement {
    const isEntry = name === this.editor.documents.entry;
    const label = html("span", "truncate", name.split("/").at(-1) ?? name);
    const open = button("file-name", () => this.source.open(name), icon(isEntry ? "file-code" : "file"), label);
    open.title = isEntry ? `${name} (the entry template)` : name;
    open.ariaCurrent = String(name === this.source.file);
    const more = button("button ghost small square", () => start(this.menu(name, below(more))), icon("ellipsis"));
    more.ariaLabel = `Actions for ${name}`;
    return html("li", "file-row", open, more);
  }
}

function below(element: Element): Point {
  const { left, bottom } = element.getBoundingClientRect();
  return { x: left, y: bottom + 4 };
}

function base64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}
