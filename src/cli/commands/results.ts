import { findTarget, findWave } from '../../wave/find.ts';
import { type Collection, collect as collectMessages } from '../../wave/read/collect.ts';
import { diffOf } from '../../wave/read/diff.ts';
import { type JsonOption, printBytes, report, warn } from '../print.ts';
import { oneLine, paint, table } from '../render/text.ts';

export async function diff(target: string, options: JsonOption): Promise<void> {
  const { patch, ...rest } = await diffOf(findTarget(process.cwd(), target));
  if (options.json) return report({ ...rest, diff: patch.toString() }, options, String);
  if (rest.note) warn(rest.note);
  await printBytes(patch);
}

export async function collect(name: string, options: JsonOption & { out?: string }): Promise<void> {
  report(await collectMessages(findWave(process.cwd(), name), options.out), options, renderCollection);
}

function renderCollection({ out, lanes, report }: Collection): string {
  const rows = lanes.map(({ id, file, suspect, reason = '' }) => [
    id,
    file ? `${id}.md` : '',
    suspect
      ? `${paint('yellow', 'suspect')}: ${oneLine(reason, 200)}`
      : reason && `not collected: ${oneLine(reason, 200)}`,
  ]);
  return [`The report is ${report}`, `Messages are in ${out}`, ...table(['lane', 'file', ''], rows)].join('\n');
}
