import { type Choice, pick } from "./chooser";
import { closest } from "./dom";
import type { Editor } from "./editor";
import { start } from "./notify";
import type { Point } from "./protocol";

/** Something that can be done: by a key, by a button with data-command, or from the command palette. */
export interface Command {
  id: string;
  label: string;
  /** Such as "Mod+Shift+Z", where Mod is ⌘ on a Mac and Ctrl elsewhere. The first is the one shown. */
  keys?: string[];
  /** Where its keys work. By default, only while the canvas has the focus. */
  reach?: "everywhere" | "outside fields";
  inMenu?: boolean;
  available?: () => unknown;
  run(): unknown;
}

const onMac = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** All that the designer can do, and the ways to ask for it. */
export class Commands {
  private readonly all: Command[] = [];

  constructor(private readonly editor: Editor) {
    this.add({
      id: "commands",
      label: "Show all commands",
      keys: ["Mod+K", "?"],
      reach: "everywhere",
      run: () => this.offer("Commands", [...this.usable().filter(({ id }) => id !== "commands"), ...this.links()]),
    });
    document.addEventListener("keydown", this.press);
    editor.page.addEventListener("click", (event) => this.run(closest(event, "[data-command]")?.dataset.command));
  }

  add(...commands: Command[]): void {
    this.all.push(...commands);
    for (const { id, label, keys } of commands) {
      for (const element of document.querySelectorAll<HTMLElement>(`[data-command="${id}"]`)) {
        element.title = keys ? `${label} (${spelled(keys[0])})` : label;
      }
    }
  }

  run(id: string | undefined): void {
    start(
      this.usable()
        .find((command) => command.id === id)
        ?.run(),
    );
  }

  menu(at: Point): Promise<void> {
    const { node } = this.editor.selection;
    const commands = this.usable().filter(({ inMenu }) => inMenu);
    return this.offer(node?.title ?? "Canvas", commands, at);
  }

  private usable(): Command[] {
    return this.all.filter(({ available }) => !available || available());
  }

  /** The links and buttons of the page's header, so that they too can be reached by typing. */
  private links(): Command[] {
    return [...this.editor.page.querySelectorAll<HTMLElement>("[data-offered]")].map((element) => ({
      id: "",
      label: element.textContent.trim(),
      run: () => element.click(),
    }));
  }

  private async offer(title: string, commands: Command[], at?: Point): Promise<void> {
    const choices = commands.map(
      (command): Choice<Command> => ({
        value: command,
        label: command.label,
        keys: command.keys && spelled(command.keys[0]),
      }),
    );
    await (await pick({ title, choices, at }))?.run();
  }

  private readonly press = (event: KeyboardEvent): void => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    const chord = chordOf(event);
    const command = this.usable().find(({ keys }) => keys?.includes(chord));
    if (!command || !this.reaches(command, chord, event)) return;
    // The browser's own paste event carries the clipboard, and needs no permission.
    if (command.id === "paste") return;
    event.preventDefault();
    start(command.run());
  };

  private reaches({ reach }: Command, chord: string, event: KeyboardEvent): boolean {
    if (event.target === this.editor.viewport.element) return true;
    // A key that would type something never acts away from the canvas.
    if (!/^(Mod|Alt|F\d)/.test(chord)) return chord !== "Enter" && closest(event, "#canvas") !== null;
    if (reach === "everywhere" || closest(event, "#canvas")) return true;
    return reach === "outside fields" && !closest(event, "input, textarea");
  }
}

function chordOf(event: KeyboardEvent): string {
  // Shift and Alt change what a digit's key types, differently on each keyboard.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const typesSign = digit !== undefined && "/+=?-".includes(event.key);
  // On a keyboard for another script, a letter goes by its place.
  const letter = /^[^ -~]$/.test(event.key) ? /^Key(\w)$/.exec(event.code)?.[1] : undefined;
  const typed = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const key = (typesSign ? undefined : digit) ?? letter ?? typed;
  const parts = [
    (onMac ? event.metaKey : event.ctrlKey) && "Mod",
    event.altKey && "Alt",
    event.shiftKey && /\w/.test(key) && "Shift",
    key,
  ];
  return parts.filter(Boolean).join("+");
}

function spelled(chord: string): string {
  const signs: Record<string, string> = onMac ? { "Mod+": "⌘", "Alt+": "⌥", "Shift+": "⇧" } : { "Mod+": "Ctrl+" };
  return chord.replace(/\w+\+(?=.)/g, (modifier) => signs[modifier] ?? modifier);
}
