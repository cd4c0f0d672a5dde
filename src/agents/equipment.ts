import { ADAPTERS } from './adapters/index.ts';
import type { Agent, Equipment, Objection, Switch, Toolbox } from './types.ts';

const SWITCHES: Switch[] = ['mcp', 'skills', 'extensions'];

/** Only what was asked for, so that it can be laid over other equipment. */
export function equipmentOf({ tools, mcp, skills, extensions }: Equipment): Equipment {
  return Object.fromEntries(
    Object.entries({ tools, mcp, skills, extensions }).filter(([, given]) => given !== undefined),
  );
}

/** All that was asked of an agent and that its CLI would ignore, or take to mean something else. */
export function objectionsTo(agent: Agent, write: boolean): Objection[] {
  const { toolbox, switches, objections } = ADAPTERS[agent.kind];
  const cannot = (key: keyof Equipment, what: string): Objection => [
    key,
    `the agent ${agent.name} cannot honour ${what}; remove it, and use the CLI's own settings or args`,
  ];
  const found = SWITCHES.filter((key) => agent[key] !== undefined && !switches[key].includes(agent[key])).map((key) =>
    cannot(key, `${key}: ${agent[key]}`),
  );
  if (!agent.tools) return found;
  if (!toolbox) return [...found, cannot('tools', 'a list of tools')];
  if (agent.tools.length === 0) return [...found, ['tools', 'tools is empty; name at least one, or remove it']];
  const inList = agent.tools.flatMap((name): Objection[] => {
    const fault = misspelling(name, toolbox) ?? conflict(name, toolbox, agent, write);
    return fault ? [['tools', `the tool ${JSON.stringify(name)} ${fault}`]] : [];
  });
  return [...found, ...(inList.length > 0 ? inList : (objections?.(agent) ?? []))];
}

function misspelling(name: string, { reading, harmless, writing, mcp }: Toolbox): string | undefined {
  if (/^[+-]/.test(name)) return 'would adjust the default tools; list every tool by its plain name';
  if (/['"`\\]/.test(name)) return 'is quoted as for a shell; remove the inner quotes';
  if (/[,\s]/.test(name) && !name.includes('(')) return 'is several names in one; write a list, as in [a, b]';
  const plain = mcp.test(name) ? name.replace(/\*$/, '') : name;
  if (!/^\w[\w.-]*$/.test(plain) || name === 'default') return "is not a tool's name; only an MCP tool's may end in *";
  const known = [...reading, ...harmless, ...writing].find((each) => each.toLowerCase() === name.toLowerCase());
  return known && known !== name ? `is spelled "${known}" for this agent` : undefined;
}

function conflict(name: string, toolbox: Toolbox, { mcp, skills }: Equipment, write: boolean): string | undefined {
  if (name === toolbox.skill) return skills ? undefined : 'loads skills, which are off; add skills: true';
  if (toolbox.mcp.test(name)) return mcp === false ? 'is an MCP tool, and mcp is false' : undefined;
  const readers = [...toolbox.reading, ...toolbox.harmless];
  if (write || readers.includes(name)) return undefined;
  const danger = toolbox.writing.includes(name) ? 'can write' : 'is not known to be read-only';
  return `${danger}, and this lane is read-only; add write: true, or choose from ${readers.join(', ')}`;
}
