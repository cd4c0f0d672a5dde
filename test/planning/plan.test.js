import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { findJson } from '../../src/agents/find-json.ts';
import { withFakeClaude } from '../support/fake-agent.js';
import { test, until } from '../support/world.js';

const lane = (id, more) => ({ id, prompt: `Do ${id}.`, write: true, ...more });
const APPROVE = { verdict: 'approve' };

/** Each role gives its replies in turn, and then the last one again. */
function panel(world, replies, config) {
  return withFakeClaude(
    world,
    `await begin();
    await tool('Read', { file_path: 'README.md' });
    const own = ${JSON.stringify(replies)}[lane];
    const next = own[call - 1] ?? own.at(-1);
    if (next === 'hang') return hang();
    await succeed(typeof next === 'string' ? next : 'Here {it} is:\\n\`\`\`json\\n' + JSON.stringify(next) + '\\n\`\`\`\\nEnjoy }');`,
    config,
  );
}

test('any object is found among any prose', () => {
  const prose = fc.stringMatching(/^[a-z `\n{}[\]']{0,30}[a-z\n]$/);
  fc.assert(
    fc.property(prose, fc.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 }), prose, (before, value, after) => {
      const text = JSON.stringify(value, null, 1);
      expect(findJson(before + text + after).objects).toContainEqual(JSON.parse(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe.concurrent('plan', () => {
  test('mends an invalid plan, adds acceptance, is reviewed once, and writes a plan that runs', async ({ world }) => {
    const about = {
      approach: 'In two steps.',
      risks: ['None.'],
      outOfScope: ['The billing code', 'Performance tuning', 'Adding exports'],
    };
    const lanes = [lane('api'), lane('docs'), lane('ui', { accept: ['make ui'] })];
    const agent = panel(world, {
      planner: [
        'No JSON here.',
        { lanes: [lane('a', { needs: ['b'] }), lane('b', { needs: ['a'] })] },
        { ...about, lanes },
      ],
      'test-writer': [
        { lanes: [lane('api', { prompt: 'Hijacked.', accept: ['make api'] }), lane('ui', { accept: ['true'] })] },
      ],
      'plan-review': [APPROVE],
    });
    const { code, stdout, stderr } = await world.nightlane(
      'plan',
      'Add exports. Leave the billing code alone.',
      '--agent',
      'claude',
    );

    expect([code, stdout]).toEqual([0, expect.stringMatching(/docs has no acceptance.*nightlane run plan.yaml/s)]);
    expect(stderr).toMatch(/planner {2}Read .*README\.md.*sent back.*test-writer.*plan-review/s);
    expect(agent.calls('planner')[2]).toMatchObject({
      prompt: expect.stringContaining('lanes[0] (a).needs: dependency cycle: a -> b -> a'),
      args: expect.arrayContaining(['--resume', 'planner-session-1', 'Read,Grep,Glob']),
    });
    expect(parse(world.read('plan.yaml'))).toEqual({
      ...about,
      outOfScope: ['The billing code'],
      defaults: { agent: 'claude' },
      lanes: [lane('api', { accept: ['make api'] }), lanes[1], lanes[2]],
    });
    expect(await world.json('run', 'plan.yaml', '--dry-run')).toMatchObject({ code: 0, wave: 'plan' });
    expect((await world.json('status')).waves).toEqual([]);
  });

  test("takes the review's correction, and overwrites no file", async ({ world }) => {
    const [a, b] = [lane('a', { accept: 'true' }), lane('b', { accept: 'git push --force' })];
    const plan = { lanes: [a, { ...b, needs: ['a'] }] };
    const agent = panel(world, {
      planner: [{ approach: 'Kept.', lanes: [a, b] }],
      'plan-review': [
        { verdict: 'revise', plan: { lanes: [a] } },
        { verdict: 'revise', findings: ['b uses a.'], plan },
      ],
    });
    world.write('plan.yaml', 'mine');
    world.write('task.md', Buffer.from('\ufeffDo {{plan}} é.\r\n', 'utf16le'));
    expect((await world.json('plan', 'task.md', '--out', 'plan.yaml')).error.hint).toContain('--force');
    expect((await world.json('plan', 'tsak.md')).error.message).toContain('does not exist');

    expect(await world.json('plan', 'task.md', '--agent', 'claude')).toMatchObject({
      file: world.path('plan-2.yaml'),
      plan: { approach: 'Kept.', ...plan },
      revisions: ['b uses a.'],
      warnings: [expect.stringContaining('the gate may refuse `git push --force`')],
      tokens: 360,
    });
    expect([world.read('plan.yaml'), agent.calls()[1].prompt]).toEqual([
      'mine',
      expect.stringMatching(/Do \{\{plan}} é\..*A command to replace.*the gate may refuse `git push --force`/s),
    ]);
  });

  test('gives up on an invalid plan, and writes nothing', async ({ world }) => {
    const agent = panel(world, { planner: [{ lanes: [{ id: 'No Good' }] }] });
    const { code, error } = await world.json('plan', 'Do it.', '--agent', 'claude');
    expect([code, error.message, agent.calls().length]).toEqual([1, expect.stringContaining('lower-case'), 3]);
    expect(world.git('status', '--porcelain')).toBe('');
    expect((await world.nightlane('logs', 'planning')).stdout).toContain('README.md');
  });

  test('changes nothing, even with an agent that does the task instead', async ({ world }) => {
    const plan = JSON.stringify({ lanes: [lane('create', { accept: 'test -e made' })] });
    const script = `cat seen >&2; touch made; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Made
      git branch stray; git config x.y z; git push -q --all; echo '${plan}'`;
    world.commit({
      'nightlane.yaml': { agents: { eager: { argv: ['sh', '-c', script] } }, planning: { agent: 'eager' } },
    });
    world.write('seen', 'uncommitted');
    const state = () => [world.git('for-each-ref'), world.git('status', '--porcelain'), world.read('.git/config')];
    const before = state();

    const { lanes } = await world.json('plan', 'Create the file made, and commit.', '--out', '../out.json');
    expect([lanes[0].id, state()]).toEqual(['create', before]);
    expect((await world.nightlane('logs', 'planning')).stdout).toContain('uncommitted');
  });

  test('keeps the plan when the budget ends, or a person stops, before its review', async ({ world }) => {
    const replies = { planner: [{ lanes: [lane('a', { accept: 'true' })] }], 'plan-review': ['hang'] };
    const agent = panel(world, replies, { planning: { agent: 'claude', budget: { tokens: 100 } } });
    expect((await world.json('plan', 'Do it.')).warnings).toEqual([expect.stringMatching(/not been reviewed.*budget/)]);

    world.write('nightlane.yaml', { agents: { claude: { bin: agent.bin } } });
    const child = world.start(['plan', 'Do it.', '--agent', 'claude']);
    await until(() => agent.calls('plan-review').length > 0);
    child.kill('SIGINT');
    expect((await child.done).stdout).toMatch(/plan-2.yaml.*not been reviewed.*stopped/s);
    expect((await world.json('ps')).jobs).toEqual([]);
  });
});
