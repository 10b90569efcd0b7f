// The designer page: a canvas, the source and the panels around them, on one live connection to a draft.
import { showBar } from "./designer/bar";
import { Commands } from "./designer/commands";
import { part } from "./designer/dom";
import { editingCommands } from "./designer/editing";
import { Editor } from "./designer/editor";
import { Files } from "./designer/files";
import { markSelection } from "./designer/marks";
import { showMinimap } from "./designer/minimap";
import { navigationCommands, watchArrowKeys } from "./designer/navigation";
import { showOverviewTitles } from "./designer/overview";
import { Palette } from "./designer/palette";
import { watchPointer } from "./designer/pointer";
import { sharePresence } from "./designer/presence";
import { showProblems } from "./designer/problems";
import { Source } from "./designer/source";
import { watchControls } from "./inspector/controls";
import { FormTab } from "./inspector/formtab";
import { Panel } from "./inspector/panel";

const editor = new Editor();
const palette = new Palette(editor);
const source = new Source(editor);
const files = new Files(editor, source);
const commands = new Commands(editor);
commands.add(...editingCommands(editor, palette), ...navigationCommands(editor, source), ...files.commands());

watchPointer(editor, commands);
watchArrowKeys(editor);
markSelection(editor, palette);
showMinimap(editor);
showOverviewTitles(editor);
showBar(editor);
showProblems(editor, source, files);
sharePresence(editor, source);

const inspector = new Panel(part("inspector"), editor);
watchControls(part("inspector"), inspector, editor);
new FormTab(part("form-tab"), editor, inspector);

editor.open();
