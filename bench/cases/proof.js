import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CASES, proofProject } from '../proof-project.js';

export default function proof(scratch) {
  const edits = readFileSync(join(CASES, 'edits.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const projects = Object.fromEntries(['cli', 'api', 'lib'].map((name) => [name, proofProject(scratch, name)]));
  const wrong = edits.flatMap(({ project, name, file, from, to, expect }) => {
    const path = join(projects[project].cwd, file);
    const original = readFileSync(path, 'utf8');
    if (!original.includes(from)) throw new Error(`the edit ${name} no longer applies`);
    writeFileSync(
      path,
      original.replace(from, () => to),
    );
    const verdict = projects[project].verdict();
    writeFileSync(path, original);
    return expect.split(' or ').includes(verdict) ? [] : `${project} ${name} was ${verdict}`;
  });
  return {
    what: `wrong verdicts on ${edits.length} edits`,
    value: wrong.length,
    limit: 0,
    unit: '',
    detail: wrong.join('; ') || 'all as labelled',
  };
}
