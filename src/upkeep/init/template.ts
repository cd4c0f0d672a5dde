import { stringify } from 'yaml';
import type { Journeys, Proposal } from './journeys.ts';

const WHY_OFF = '   # off: it imports packages or can act on the system, and its exports would be called';

/** The text of a new nightlane.yaml. */
export function template(programs: string[], journeys: Journeys): string {
  const setup = journeys.setup ? `setup: ${journeys.setup}` : '# setup: ./setup.sh';
  const list = programs.map(scalar).join(', ');
  return `# Every key is optional.

${setup.padEnd(24)} # prepares each new worktree; by default inferred from the lockfile

gate:
  mode: watched          # confirm | watched | unattended
  isolation: none        # unattended needs one of: sandbox | container | vm | account
  # The programs that lanes may run, from this project's toolchain and scripts. Empty: any.
  allowPrograms: [
${list.replace(/(.{1,96})(?: |$)/g, '    $1\n')}    ]
  denyPatterns: []       # regular expressions, for each command as it is parsed
  roots: []              # folders beside the project that commands may change
  allowHosts: []         # fetches that need no asking

# Ways of using the product, for nightlane check. They are really run: read a line before you switch it on.
check:
${checkLines(journeys)
  .map((line) => `  ${line}\n`)
  .join('')}`;
}

function checkLines({ build, commands, server, library }: Journeys): string[] {
  const example = [{ value: { name: 'help', run: './my-tool --help' }, on: false }];
  return [
    ...(build ? [`build: ${build}`] : []),
    'commands:',
    ...(commands.length > 0 ? commands : example).map(
      ({ value: { name, run }, on }) => `  ${unless(on)}- { name: ${scalar(name)}, run: ${scalar(run)} }`,
    ),
    ...(server ? serverLines(server) : []),
    ...(library ? [`${unless(library.on)}libraries: [${scalar(library.value)}]${library.on ? '' : WHY_OFF}`] : []),
  ];
}

function serverLines({ value: { name, start }, on, requests }: NonNullable<Journeys['server']>): string[] {
  const request = (each: Proposal<string>) => `      ${unless(each.on)}- ${scalar(each.value)}`;
  const lines = [
    'servers:',
    `  - name: ${scalar(name)}`,
    `    start: ${scalar(start)}   # must listen on $PORT`,
    '    requests:',
    ...requests.map(request),
  ];
  return lines.map((line) => unless(on) + line);
}

function unless(on: boolean): string {
  return on ? '' : '# ';
}

/** Safe inside a flow list or mapping too. */
function scalar(text: string): string {
  return /[,[\]{}]/.test(text) ? JSON.stringify(text) : stringify(text, { lineWidth: 0 }).trim();
}
