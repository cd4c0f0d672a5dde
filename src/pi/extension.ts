import * as z from 'zod';
import { renderWave, renderWaveList, tally } from '../cli/render/wave.ts';
import { explain } from '../tools/tool.ts';
import { dispatch, lanes } from '../tools/waves.ts';
import { findWave, projectWaves } from '../wave/find.ts';
import { laneAround } from '../wave/nesting.ts';
import { waveStatus } from '../wave/read/status.ts';
import type { Pi } from './host.ts';
import { StatusBar } from './status-bar.ts';

const saying = (text: string, details?: unknown) => ({ content: [{ type: 'text' as const, text }], details });

export function extend(pi: Pi): void {
  const bar = new StatusBar();
  let cwd = process.cwd();
  pi.on('session_start', (_, context) => {
    cwd = context.cwd;
    bar.wake(context);
  });
  pi.on('session_shutdown', () => bar.stop());

  for (const tool of laneAround() ? [lanes] : [dispatch, lanes]) {
    const { name, description, annotations } = tool;
    const { $schema: _, ...parameters } = z.toJSONSchema(tool.input);
    pi.registerTool({
      ...{ name, label: name, description, annotations, parameters },
      async execute(_id, input, signal, onUpdate, context) {
        const progress = (_done: number, _total: number, message: string) => onUpdate?.(saying(message));
        try {
          const result = await tool.run(tool.input.parse(input), { cwd: context.cwd, signal, progress });
          if (tool === dispatch) bar.wake(context);
          return saying(JSON.stringify(result), result);
        } catch (error) {
          throw new Error(explain(error, tool));
        }
      },
    });
  }

  pi.registerCommand('lanes', {
    description: "Show a wave of nightlane's, or list them",
    getArgumentCompletions(prefix) {
      const waves = projectWaves(cwd)
        .filter(({ name }) => name.startsWith(prefix.trim()))
        .reverse();
      const items = waves.map((wave) => ({ value: wave.name, label: wave.name, description: tally(waveStatus(wave)) }));
      return items.length > 0 ? items : null;
    },
    async handler(args, context) {
      const list = () =>
        renderWaveList(projectWaves(context.cwd).map((wave) => waveStatus(wave))) || 'This project has no waves.';
      try {
        context.ui.notify(args.trim() ? renderWave(waveStatus(findWave(context.cwd, args.trim()))) : list(), 'info');
        bar.wake(context);
      } catch (error) {
        context.ui.notify(explain(error), 'error');
      }
    },
  });
}
