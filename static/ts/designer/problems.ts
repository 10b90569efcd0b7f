import { icon } from "../app";
import { button, html, part, plural } from "./dom";
import type { Editor } from "./editor";
import type { Files } from "./files";
import { start } from "./notify";
import type { Import, Problem } from "./protocol";
import type { Source } from "./source";

/** Shows the draft's problems below the canvas: the first, or, opened, all. Each leads to its place. */
export function showProblems(editor: Editor, source: Source, files: Files): void {
  const toggle = part("problems-toggle");
  const list = part("problems-list");
  let asked = "";

  const row = (problem: Problem): HTMLElement => {
    const { severity, message, file, line, node, fixes = [] } = problem;
    const inSource = (): void => source.goTo(problem);
    const jump = (): void => {
      const onCanvas = node !== undefined && editor.scene.cards.has(node);
      if (onCanvas) editor.reveal([node]);
      if (onCanvas && editor.view === "canvas") editor.showCanvas();
      else inSource();
    };
    const text = button("problem-text", jump, severityIcon(severity), html("span", "", message));
    text.title = message;
    const offers = fixes.map(({ label, op }) => button("button small", () => start(editor.run(op)), label));
    const place = button("problem-place", inSource, `${file.split("/").at(-1)}:${line}`);
    place.title = `Show line ${line} of ${file}`;
    return html("li", "problem", text, ...offers, place);
  };

  toggle.addEventListener("click", () => {
    toggle.ariaExpanded = String(toggle.ariaExpanded !== "true");
  });
  editor.revised.listen(({ problems, missing = [] }) => {
    if (problems) {
      const errors = problems.filter(({ severity }) => severity === "error");
      const warnings = problems.filter(({ severity }) => severity === "warning");
      toggle.replaceChildren(...summary(errors.length, warnings.length));
      toggle.toggleAttribute("disabled", problems.length === 0);
      list.replaceChildren(...[...errors, ...warnings].map(row));
    }
    if (JSON.stringify(missing) === asked) return;
    asked = JSON.stringify(missing);
    part("missing").replaceChildren(...missing.map((wanted) => request(files, wanted)));
  });
}

function severityIcon(severity: Problem["severity"]): Element {
  const element = icon(severity === "error" ? "circle-alert" : "triangle-alert");
  element.classList.add(`is-${severity}`);
  return element;
}

function summary(errors: number, warnings: number): (Node | string)[] {
  if (errors + warnings === 0) return [icon("circle-check"), "No problems"];
  const counts = [errors > 0 && plural(errors, "error"), warnings > 0 && plural(warnings, "warning")];
  return [icon("chevron-up"), counts.filter(Boolean).join(", ")];
}

/** Asks for an import that nothing supplies. */
function request(files: Files, { path, url, profile }: Import): Node {
  const library = html("a", "button small", "Add it to the library");
  library.href = `/library/upload?name=${encodeURIComponent(url ?? profile ?? "")}`;
  const upload = path && button("button small", () => files.choose(path), "Upload it");
  const text = html(
    "span",
    "grow",
    "This template imports ",
    html("code", "", path ?? url ?? profile ?? ""),
    ", which is missing.",
  );
  return html("li", "designer-banner", icon("file-question-mark"), text, upload || library);
}
