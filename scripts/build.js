import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = process.argv[2] ?? join(root, 'dist');
const entries = readdirSync(join(root, 'src/bin')).map((file) => join(root, 'src/bin', file));

rmSync(dist, { recursive: true, force: true });
// Each program is built alone: a chunk shared between two would be one more file to load at every start.
const output = [];
for (const input of entries) output.push(...(await bundle(input)).output);
cpSync(join(root, 'src/agents/prompts'), join(dist, 'prompts'), { recursive: true });
chmodSync(join(dist, 'nightlane.cjs'), 0o755);
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), bundledPackages(output).map(licenseOf).join('\n\n'));

function bundle(input) {
  const chunkFileNames = `${basename(input, '.ts')}-[name]-[hash].cjs`;
  // The hook reads this one before every command of an agent.
  const minify = basename(input) === 'judge.ts' && { codegen: { removeWhitespace: true, asciiOnly: true } };
  return build({
    cwd: root,
    input,
    platform: 'node',
    preserveEntrySignatures: 'allow-extension',
    // CommonJS, because Node's ES module loader would add a third to the start of every keeper.
    output: { dir: dist, format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames, comments: false, minify },
  });
}

function bundledPackages(chunks) {
  const modules = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = modules.flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []);
  return [...new Set(folders)].sort();
}

function licenseOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${basename(folder)}\n\n${readFileSync(join(folder, file), 'utf8')}`;
}
