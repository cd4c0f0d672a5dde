import { existsSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { readUserText } from '../../src/config/text.ts';
import { test } from '../support/world.js';

async function problemsOf(world, text) {
  world.write('plan.yaml', text);
  const { code, error } = await world.json('run', 'plan.yaml');
  expect(code).toBe(2);
  return error.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`);
}

describe.concurrent('a plan', () => {
  test.for([
    ['```yaml\nlanes: [{ id: a, run: "true" }]\n```\n', 'Markdown code fence'],
    ['// Mine\n{\n  "lanes": [{ "id": "a", "run": "true" }]\n}\n', 'a comment begins with #'],
  ])('with a line from another language, as in %j, has that line named', async ([text, advice], { world }) => {
    expect(await problemsOf(world, text)).toEqual([expect.stringMatching(`^plan.yaml:1: .*${advice}`)]);
  });

  test('has all its problems reported at once, with their lines, and nothing is started', async ({ world }) => {
    world.write('nightlane.yaml', 'setpu: make\n');
    const plan = `paralel: 2
lanes:
  - id: Bad_Id
    run: "true"
  - id: twin
    run: "true"
    dedline: 5m
  - id: twin
    brief: missing.md
    agent: claude
  - id: loner
    needs: [loner, twim]
    run: "true"
    silence: soon
  - { id: a, needs: [b], run: "true" }
  - { id: b, needs: [c], run: "true", prompt: Both. }
  - { id: c, needs: [a], run: "true", write: true }
  - { prompt: Hello., agent: codx }
`;
    const expected = [
      /^nightlane.yaml:1: unknown key "setpu"; did you mean "setup"/,
      /^plan.yaml:1: .*did you mean "parallel"/,
      /^plan.yaml:3: id "Bad_Id" must be lower-case/,
      /^plan.yaml:7: .*did you mean "deadline"/,
      /^plan.yaml:8: duplicate id "twin", first used on line 5/,
      /^plan.yaml:9: the brief missing.md does not exist/,
      /^plan.yaml:10: claude, .* was not found/,
      /^plan.yaml:12: lane "loner" needs itself/,
      /^plan.yaml:12: .*unknown lane "twim"; did you mean "twin"/,
      /^plan.yaml:14: silence must be a duration/,
      /^plan.yaml:15: dependency cycle: a -> b -> c -> a/,
      /^plan.yaml:16: .*exactly one of prompt, brief and run/,
      /^plan.yaml:17: .*not in a git repository/,
      /^plan.yaml:18: this lane has no id/,
      /^plan.yaml:18: unknown agent "codx"; did you mean "codex"/,
    ];
    expect(await problemsOf(world, plan)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
    expect(existsSync(world.state)).toBe(false);
  });

  const bomb = Array.from({ length: 30 }, (_, i) => `  - &l${i + 1} [${Array(9).fill(`*l${i}`)}]`).join('\n');
  const lanes = (count) => `lanes:\n${Array.from({ length: count }, (_, i) => `  - { id: l${i}, run: x }\n`).join('')}`;
  test.for([
    ['is empty', '', /no lanes/],
    ['is a bare list', '- id: a\n', /expected keys such as lanes/],
    ['has lanes as a mapping', 'lanes:\n  a: { run: x }\n', /:1: lanes must be a list/],
    ['is indented with tabs', 'lanes:\n\t- id: a\n', /:2: a tab cannot indent/],
    ['repeats a key', 'lanes:\n  - id: a\n    run: x\n    run: y\n', /:4: this key is given twice/],
    ['has an unquoted colon', 'lanes:\n  - id: a\n    run: echo a: b\n', /:3: .*quote a value/],
    ['has a command that YAML reads as a tag', 'lanes:\n  - id: a\n    run: ! grep x y\n', /:3: .*quote/],
    ['is in an old code page', Buffer.from('lanes:\n  - id: a\n    run: echo é\n', 'latin1'), /:3: .*save it as UTF-8/],
    ['is an alias bomb', `risks:\n  - &l0 []\n${bomb}\n`, /aliases expand past/],
    ['contains itself', 'lanes: &a [*a]\n', /aliases expand past/],
    ['is nested very deep', `risks: ${'['.repeat(100_000)}`, /nested over 64/],
    ['has 10,001 lanes', lanes(10_001), /limit of 10,000/],
    ['has 500,000 lanes', lanes(500_000), /limit of 10,000/],
    ['is over 16 MiB', `# ${'x'.repeat(2 ** 24)}`, /larger than the limit of 16 MiB/],
  ])('is refused if it %s', async ([, text, pattern], { world }) => {
    expect((await problemsOf(world, text))[0]).toMatch(pattern);
  });

  const text =
    'lanes:\n  - id: 007\n    run: |\n      echo "café"\n      echo two\n  - { id: yes, needs: 007, run: true, write: no }\n';
  const utf16 = (content) => Buffer.from(content, 'utf16le');
  test.for([
    ['with a BOM and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['as big-endian UTF-16 with no BOM', utf16(text).swap16()],
  ])('works when saved %s, in a folder with spaces and accents', async ([, content], { world }) => {
    world.write('mes plans/été 1.yaml', content);
    expect(await world.json('run', 'mes plans/été 1.yaml')).toMatchObject({ wave: 'ete-1', state: 'done' });
    expect((await world.nightlane('logs', 'ete-1/007', '--raw')).stdout).toBe('café\ntwo\n');
  });

  test.for(['\n', '\r\n', '\r', '\r\r\n'])('keeps its empty lines when they end in %j', (ending, { world }) => {
    expect(readUserText(world.write('brief.md', ['a', '', 'b'].join(ending)))).toEqual({ text: 'a\n\nb' });
  });

  test('may be a chain of 10,000 lanes that share an anchor', async ({ world }) => {
    const chain = Array.from({ length: 9999 }, (_, i) => `  - { id: l${i}, needs: l${i + 1}, run: *it }\n`).join('');
    world.write('plan.yaml', `lanes:\n  - { id: l9999, run: &it echo }\n${chain}`);
    const preview = await world.json('run', 'plan.yaml', '--dry-run');
    expect(preview.lanes.map(({ id }) => id).slice(-2)).toEqual(['l1', 'l0']);
  });

  test('is shown by --dry-run in order, with each command line', async ({ world }) => {
    world.commit({ 'nightlane.yaml': { agents: { codex: { bin: './bin/codex' } } }, 'package-lock.json': '{}' });
    world.write('bin/codex', '', 0o755);
    const plan = world.plan([
      { id: 'second', needs: ['first'], run: "echo 'hi'" },
      { id: 'first', prompt: 'Go.', agent: 'codex', write: true },
    ]);
    const { code, stdout } = await world.nightlane('run', plan, '--dry-run');

    expect(code).toBe(0);
    expect(stdout).toMatch(
      /1\. first .*setup: npm ci.*bin\/codex exec .*workspace-write.*2\. second .*echo .*inferred from package-lock/s,
    );
    expect(existsSync(world.state)).toBe(false);
    expect(world.git('branch', '--list', 'nightlane/*')).toBe('');
  });
});
