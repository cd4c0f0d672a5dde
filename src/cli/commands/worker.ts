import { plain } from '../../basics/plain.ts';
import { serveLanes } from '../../cluster/worker/worker.ts';
import { NightlaneError } from '../../store/errors.ts';
import { sweepDaily } from '../../upkeep/gc/daily.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { print } from '../print.ts';
import { timeOfDay } from '../render/time.ts';

const DEFAULT_SLOTS = 4;

export async function worker({ slots = DEFAULT_SLOTS, queue }: { slots?: number; queue?: string[] }): Promise<void> {
  refuseInsideLane();
  if (slots < 1)
    throw new NightlaneError(
      'usage',
      '--slots must be at least 1.',
      'It is how many lanes this machine runs at a time.',
    );
  const say = (line: string) => print(`${timeOfDay()}  ${plain(line)}`);
  const drainer = new AbortController();
  const onSignal = () => {
    if (drainer.signal.aborted) process.exit(1);
    say(
      'Draining: it takes no new lane, and ends with its last. A second signal stops them, for other workers to take.',
    );
    drainer.abort();
  };
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
  sweepDaily(process.cwd());
  await serveLanes({ slots, queues: queue, signal: drainer.signal, say });
  process.exit(0);
}
