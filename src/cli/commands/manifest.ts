import { formatDuration } from '../../basics/duration.ts';
import { plain } from '../../basics/plain.ts';
import { localGate } from '../../gate/policy/local.ts';
import { type Listing, type Manifest, manifestOf } from '../../gate/policy/manifest.ts';
import { readRecord } from '../../store/files.ts';
import { findWave } from '../../wave/find.ts';
import { wavePaths } from '../../wave/wave.ts';
import { type JsonOption, report } from '../print.ts';

export async function manifest(name: string | undefined, options: JsonOption): Promise<void> {
  const cwd = process.cwd();
  const recorded = name === undefined ? undefined : readRecord<Manifest>(wavePaths(findWave(cwd, name).dir).manifest);
  report(recorded ?? manifestOf((await localGate(cwd)).policy, []), options, render);
}

function render(manifest: Manifest): string {
  const { mode, isolation, isolationIs, allowPrograms, denyPatterns, builtInRules, locks } = manifest;
  const list = (items: string[]) => items.join(', ') || 'none';
  const section = <Entry>(title: string, { entries, digest }: Listing<Entry>, line: (entry: Entry) => string) => [
    `${title}: ${entries.length}, ${digest}`,
    ...entries.map((entry) => `  ${line(entry)}`),
  ];
  return plain(
    [
      `mode: ${mode}; a question times out after ${formatDuration(manifest.askTimeout)}`,
      `isolation: ${isolation}${isolationIs === 'absent' ? '' : ` (${isolationIs})`}${manifest.inlineCode ? '; inline code allowed' : ''}`,
      `account: ${manifest.account} on ${manifest.host}`,
      `roots: ${list(manifest.roots)}`,
      `allowed hosts: ${list(manifest.allowHosts)}`,
      `trusted scripts: ${list(manifest.trustScripts)}`,
      ...(manifest.notGated.length > 0 ? [`NOT GATED: ${list(manifest.notGated)}`] : []),
      ...(locks.length > 0
        ? locks.flatMap(({ path, changes }) => [`lock: ${path}`, ...changes.map((change) => `  ${change}`)])
        : ['lock: none']),
      ...(allowPrograms === 'NOT ENFORCED'
        ? [`allowed programs: ${allowPrograms}`]
        : section('allowed programs', allowPrograms, String)),
      ...section('deny patterns', denyPatterns, String),
      ...section('built-in rules (--json has their tables)', builtInRules, ({ id, refuses }) => `${id}: ${refuses}`),
    ].join('\n'),
  );
}
