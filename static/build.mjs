// Builds ts/NAME.ts into js/NAME.js: every entry, or those named as arguments.
// Each npm package that they import becomes a module of its own in vendor, beside its licence.
// An entry that imports another entry shares that module at run time, and does not copy it.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as esbuild from "esbuild";

process.chdir(import.meta.dirname);

const entries = readdirSync("ts")
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts"))
  .map((file) => path.basename(file, ".ts"));
const wanted = process.argv.slice(2);
const packages = new Set();

const vendorName = (name) => name.replace("@", "").replaceAll("/", "-");

const shareModules = {
  name: "share-modules",
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path: name, kind, resolveDir }) => {
      if (kind === "entry-point") return undefined;
      if (!name.startsWith(".")) {
        packages.add(name);
        return { path: `../vendor/${vendorName(name)}.js`, external: true };
      }
      const target = path.parse(path.resolve(resolveDir, name));
      if (target.dir === path.resolve("ts") && entries.includes(target.name)) {
        return { path: `./${target.name}.js`, external: true };
      }
      return undefined;
    });
  },
};

function bundle(entry, outfile, origin) {
  return esbuild.build({
    entryPoints: [entry],
    outfile,
    absWorkingDir: process.cwd(),
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    logOverride: { "direct-eval": "silent" }, // htmx has one, which its configuration turns off
    banner: { js: `// Code generated from ${origin} by build.mjs. DO NOT EDIT.` },
    plugins: [shareModules],
  });
}

function copyLicence(name) {
  const folder = `node_modules/${name}`;
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  copyFileSync(`${folder}/${licence}`, `vendor/${vendorName(name)}.LICENSE.txt`);
}

const readJSON = (file) => JSON.parse(readFileSync(file, "utf8"));

function writeIcons() {
  const folder = "node_modules/lucide-static/icons";
  const shapes = readdirSync(folder)
    .sort()
    .map((file) => {
      const [, inner] = /<svg[^>]*>(.*)<\/svg>/s.exec(readFileSync(`${folder}/${file}`, "utf8"));
      return [path.basename(file, ".svg"), inner.replace(/\s*\n\s*/g, "").replaceAll('"', "'")];
    });
  writeFileSync("vendor/lucide.json", `${JSON.stringify(Object.fromEntries(shapes))}\n`);
  copyLicence("lucide-static");
}

if (wanted.length === 0) {
  for (const folder of ["js", "vendor"]) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
  }
  writeIcons();
}
for (const name of wanted.length > 0 ? wanted : entries) {
  await bundle(`./ts/${name}.ts`, `js/${name}.js`, `ts/${name}.ts`);
}
// The set grows while it is walked, as each package brings those that it imports.
for (const name of packages) {
  const { version } = readJSON(`node_modules/${name}/package.json`);
  await bundle(name, `vendor/${vendorName(name)}.js`, `${name} ${version}`);
  copyLicence(name);
}
