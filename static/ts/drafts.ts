// Opens a template or an archive that is dropped or pasted onto the page as a new draft.
import { toast } from "./app.ts";

const form = document.querySelector<HTMLFormElement>("#import");
const hint = document.getElementById("drop-hint");

/** Returns the form's control of that name, adding a hidden one if this page has none. */
function control(form: HTMLFormElement, name: string, type: string): HTMLInputElement {
  const found = form.querySelector<HTMLInputElement>(`[name=${name}]`);
  return found ?? form.appendChild(Object.assign(document.createElement("input"), { name, type, hidden: true }));
}

function open(form: HTMLFormElement, data: DataTransfer): boolean {
  const text = data.getData("text/plain");
  if (data.files.length > 1) {
    toast("Bring one template or CSAR. The designer then asks for the files that it imports.", "danger");
    return true;
  }
  if (data.files.length === 1) {
    control(form, "from", "hidden").value = "upload";
    control(form, "file", "file").files = data.files;
  } else if (text.includes("tosca_definitions_version")) {
    control(form, "from", "hidden").value = "paste";
    control(form, "text", "hidden").value = text;
  } else {
    return false;
  }
  form.noValidate = true; // what is dropped needs no name
  form.requestSubmit();
  return true;
}

if (form && hint) {
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    hint.hidden = false;
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) hint.hidden = true;
  });
  document.addEventListener("drop", (event) => {
    hint.hidden = true;
    if (event.dataTransfer?.files.length && open(form, event.dataTransfer)) event.preventDefault();
  });
  document.addEventListener("paste", (event) => {
    const typing = event.target instanceof HTMLTextAreaElement;
    if (!typing && event.clipboardData && open(form, event.clipboardData)) event.preventDefault();
  });
}
