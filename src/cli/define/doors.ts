import type { Command } from 'commander';
import { count, define, defineReport } from './shared.ts';

export function defineDoorCommands(program: Command): void {
  defineReport(program, 'board', 'show waves and services in a browser, until Ctrl-C', ['board --port 4870'])
    .option('--port <number>', 'the port on 127.0.0.1 (default: any that is free)', count)
    .action(async (options) => (await import('../commands/board.ts')).board(options));

  define(program, 'mcp', "serve this project's waves, checks and services to an agent, over stdio", ['mcp']).action(
    async () => (await import('../../mcp/server.ts')).serveMcp(process.cwd()),
  );
}
