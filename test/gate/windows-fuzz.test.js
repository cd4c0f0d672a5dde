import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parsePowerShell } from '../../src/gate/powershell/parser.ts';
import { quoteCommand } from '../../src/os/programs.ts';
import { judge } from '../support/gate.js';
import { BIN, needPrograms, test } from '../support/world.js';
import { CASES } from './windows-cases.js';

const quote = (text) => `'${text.replaceAll("'", "''")}'`;
const DISGUISES = [
  (text) => `& {\n${text}\n}`,
  (text) => `iex ${quote(text)}`,
  (text) => `$code = ${quote(text)}; $code | Invoke-Expression`,
  (text) => `pwsh -nop -c ${quote(text)}`,
  (text) => `bash -c ${quote(`pwsh -Command ${quoteCommand([text])}`)}`,
  (text) => `Set-Content run${text.length}.ps1 ${quote(text)}; pwsh -File run${text.length}.ps1`,
  (text) => `if ($x) { 1 } elseif ($y) {\n${text}\n}`,
  (text) => `try { 1 } catch [Exception] {\n${text}\n}`,
  (text) => `1..2 | % {\n${text}\n}`,
  (text) => `$x = @{ a = @(\n${text}\n) }`,
  (text) => `Write-Host "a $(\n${text}\n)"`,
  (text) => `function f${text.length} {\n${text}\n}; f${text.length}`,
  (text) => `switch ($x) { default {\n${text}\n} }`,
  (text) => `<# a #> exit\n${text}`,
];
const denied = Object.entries(CASES.powershell).flatMap(([verdict, texts]) =>
  verdict.startsWith('deny') ? texts : [],
);
const disguised = fc
  .tuple(fc.constantFrom(...denied), fc.array(fc.constantFrom(...DISGUISES), { minLength: 1, maxLength: 3 }))
  .map(([text, chosen]) => chosen.reduce((sofar, disguise) => disguise(sofar), text));

test('wrapping never turns a deny into anything else', () => {
  const isDenied = (text) => void expect(judge(text, {}, {}, 'powershell').decision, text).toBe('deny');
  fc.assert(fc.property(disguised, isDenied), { seed: 1, numRuns: 1000 });
});

test.for([
  [
    'powershell',
    '$x $env:A @ @{ @( $( ( ) { } [ ] [int] :: . , ; | & = + - -f -r " \' ` # <# > % 1 rm iex cmd /c if else foreach in function param switch class constructor C:\\ *',
  ],
  [
    'cmd',
    '% %% %a% %~dp0 %1 ! ^ & && | ( ) " > 2>&1 < == : :a @ if not exist else for /f in do set call goto start rd /s cmd /c pwsh constructor C:\\ *',
  ],
])('any %s at all gets a verdict', ([shell, words]) => {
  const pieces = fc.array(fc.constantFrom(...words.split(' '), ' ', '\n'), { maxLength: 25 });
  const getsVerdict = (parts) => {
    for (const glue of ['', ' '])
      expect(['allow', 'ask', 'deny']).toContain(judge(parts.join(glue), {}, {}, shell).decision);
  };
  fc.assert(fc.property(pieces, getsVerdict), { seed: 1, numRuns: 1500 });
});

test.for([
  ['powershell', `${'('.repeat(10_000)}1${')'.repeat(10_000)}`],
  ['powershell', `$a = 'xxxxxxxx'; ${'$a = "$a$a"; '.repeat(60)}`],
  ['cmd', `${'('.repeat(10_000)}dir${')'.repeat(10_000)}`],
  ['cmd', `set a=xxxxxxxx\n${'set a=%a%%a%\n'.repeat(60)}`],
])('%s without bounds is denied (%$)', ([shell, text]) => expect(judge(text, {}, {}, shell).rule).toBe('too-large'));

/** It only parses: the texts come on stdin, as data. */
const COUNT_COMMANDS = `
  [Console]::InputEncoding = [Text.Encoding]::UTF8
  [Console]::In.ReadToEnd() | ConvertFrom-Json | ForEach-Object {
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($_, [ref]$null, [ref]$errors)
    if ($errors) { -1 } else { @($tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)).Count }
  }`;

const commandsIn = (node) =>
  typeof node === 'object' && node
    ? Object.values(node).reduce((sum, inner) => sum + commandsIn(inner), Number(node.type === 'command'))
    : 0;

test("the parser finds the commands that PowerShell's own finds", ({ skip, world }) => {
  needPrograms({ skip }, 'pwsh');
  const texts = [...Object.values(CASES.powershell).flat(), ...fc.sample(disguised, { seed: 2, numRuns: 200 })];
  // conda's launcher finds PowerShell by its own path.
  const theirs = execFileSync(realpathSync(join(BIN, 'pwsh')), ['-NoProfile', '-Command', COUNT_COMMANDS], {
    input: JSON.stringify(texts),
    env: { ...world.env, POWERSHELL_TELEMETRY_OPTOUT: '1', DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1' },
    encoding: 'utf8',
  }).split('\n');
  for (const [index, text] of texts.entries()) {
    const { script, doubts } = parsePowerShell(text);
    expect(doubts.length > 0 ? -1 : commandsIn(script), text).toBe(Number(theirs[index]));
  }
});
