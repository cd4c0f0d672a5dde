import { expect } from 'vitest';
import { REAL_AGENTS, useRealAgents } from '../support/real-agents.js';
import { test } from '../support/world.js';

/** For each CLI, a read-only lane with every option that it honours, and what those put into the request. */
const EQUIPPED = {
  claude: {
    options: { model: 'haiku', tools: ['Read'], mcp: true, args: ['--append-system-prompt', 'ARG-MARK'] },
    ping: 'mcp__probe__ping',
    sent: ['"model":"claude-haiku', 'ARG-MARK'],
    withheld: ['"name":"Grep"'],
  },
  codex: {
    options: { model: 'other-model', extensions: false, args: ['-c', 'developer_instructions="ARG-MARK"'] },
    sent: ['"model":"other-model"', 'ARG-MARK'],
    withheld: [],
  },
  gemini: {
    options: {
      model: 'other-model',
      tools: ['read_file', 'mcp_probe_ping'],
      extensions: false,
      args: ['-p', 'ARG-MARK'],
    },
    ping: 'mcp_probe_ping',
    sent: ['models/other-model', 'ARG-MARK'],
    withheld: ['"name":"glob"', 'MCP-other', 'EXTENSION-MARK'],
  },
  pi: {
    options: {
      model: 'mock/other-model',
      tools: ['read', 'mcp__probe__ping'],
      extensions: false,
      args: ['--append-system-prompt', 'ARG-MARK'],
    },
    ping: 'mcp__probe__ping',
    sent: ['"model":"other-model"', 'ARG-MARK'],
    withheld: ['"name":"grep"', 'MCP-other', 'EXTENSION-MARK'],
  },
  opencode: {
    options: { model: 'mock/other-model', tools: ['read', 'probe_ping'], args: ['ARG-MARK'] },
    ping: 'probe_ping',
    sent: ['"model":"other-model"', 'ARG-MARK'],
    withheld: ['"name":"grep"', 'MCP-other'],
  },
};
/** Gemini names its skills in its system prompt even when it has no tool to load them. */
const SKILL_SIGN = { gemini: '"name":"activate_skill"' };

test.for(Object.keys(REAL_AGENTS))(
  'the real %s is read-only, takes a prompt as text, and honours options',
  async (agent, { world, skip }) => {
    const { options, ping, sent, withheld } = EQUIPPED[agent];
    const write = { tool: REAL_AGENTS[agent].shell('echo oops > out.txt') };
    const model = await useRealAgents({ skip }, world, [agent], {
      PLAIN: [write, { text: 'I looked.' }],
      EQUIPPED: [...(ping ? [{ tool: { name: ping, args: {} } }] : []), write, { text: 'I looked.' }],
    });
    const { lane } = await world.run(
      [
        { id: 'plain', agent, prompt: '/help is broken, find why. PLAIN' },
        { id: 'equipped', agent, prompt: '!touch out.txt is wrong. EQUIPPED', skills: true, ...options },
      ],
      // Two that start together in a new home race to create opencode's database, and one dies.
      { parallel: agent === 'opencode' ? 1 : 2 },
    );
    const [plain, equipped] = ['PLAIN', 'EQUIPPED'].map((marker) =>
      model
        .requests(marker)
        .map(({ url, raw }) => url + raw)
        .join(),
    );

    expect(lane).toMatchObject({ plain: { state: 'done', tokens: 240 }, equipped: { state: 'done' } });
    expect(world.git('status', '--porcelain')).toBe('');
    expect(plain).toContain('/help is broken, find why.');
    expect(equipped).toContain('!touch out.txt is wrong.');

    const skill = SKILL_SIGN[agent] ?? 'probe-skill';
    const held = (request, signs) => signs.filter((sign) => request.includes(sign));
    const added = [...sent, skill, ...(ping ? ['MCP-ping', 'ANSWER-OF-ping'] : [])];
    expect(held(equipped, [...added, ...withheld])).toEqual(added);
    expect(held(plain, [...added, ...withheld])).toEqual(withheld.filter((sign) => sign !== 'MCP-other'));
    // The other model of pi and opencode has no price.
    if (agent !== 'claude') expect(lane.equipped.cost).toBeNull();
  },
);
