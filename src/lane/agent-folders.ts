import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentKind } from '../agents/types.ts';
import type { Environment } from '../os/types.ts';

/**
 * A folder of an agent's, as the sandbox shows it. `state` is shared with the user and writable; a name that ends
 * in a slash is a folder. `settings` are read-only. All else is the lane's own, so that a settings file which does
 * not exist yet cannot be planted.
 */
export interface AgentFolder {
  path: string;
  state: string[];
  settings: string[];
}

export function agentFolders(kind: AgentKind, env: Environment): AgentFolder[] {
  const home = env.HOME ?? homedir();
  const folder = (path: string, state: string, settings: string) => ({
    path,
    state: state.split(' ').filter(Boolean),
    settings: settings.split(' ').filter(Boolean),
  });
  const xdg = (variable: string, fallback: string) => join(env[variable] ?? join(home, fallback), 'opencode');
  switch (kind) {
    case 'claude':
      return [
        folder(
          env.CLAUDE_CONFIG_DIR ?? join(home, '.claude'),
          'projects/ .credentials.json',
          'settings.json settings.local.json .claude.json CLAUDE.md agents commands hooks local output-styles plugins rules skills',
        ),
      ];
    case 'codex':
      return [
        folder(
          env.CODEX_HOME ?? join(home, '.codex'),
          'sessions/ auth.json',
          'config.toml hooks.json AGENTS.md agents packages plugins prompts rules skills',
        ),
      ];
    case 'gemini':
      return [
        folder(
          join(env.GEMINI_CLI_HOME ?? home, '.gemini'),
          'tmp/ oauth_creds.json google_accounts.json',
          'settings.json trustedFolders.json GEMINI.md .env agents commands extensions policies skills',
        ),
      ];
    case 'pi':
      return [
        folder(
          env.PI_CODING_AGENT_DIR ?? join(home, '.pi/agent'),
          'sessions/ auth.json',
          'settings.json models.json mcp.json trust.json AGENTS.md SYSTEM.md APPEND_SYSTEM.md bin extensions git npm prompts skills',
        ),
      ];
    case 'opencode':
      return [
        folder(xdg('XDG_DATA_HOME', '.local/share'), './', ''),
        folder(xdg('XDG_STATE_HOME', '.local/state'), '', 'model.json'),
        folder(
          xdg('XDG_CONFIG_HOME', '.config'),
          '',
          'opencode.json opencode.jsonc config.json AGENTS.md agent agents command commands node_modules plugin plugins skill skills tool tools',
        ),
      ];
    case 'declared':
      return [];
  }
}
