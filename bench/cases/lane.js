import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { median, timed } from '../measure.js';

const [FOLDERS, FILES_EACH, ROUNDS] = [100, 50, 9];

export default function lane(scratch) {
  for (let folder = 0; folder < FOLDERS; folder++) {
    mkdirSync(join(scratch.dir, `d${folder}`));
    for (let file = 0; file < FILES_EACH; file++)
      scratch.write(`d${folder}/f${file}.txt`, `${folder} ${file}\n`.repeat(200));
  }
  scratch.write('plan.json', JSON.stringify({ lanes: [{ id: 'a', write: true, run: 'echo changed > d0/f0.txt' }] }));
  scratch.commit();

  const worktree = join(scratch.root, 'worktree');
  const byHand = (round) => {
    scratch.git('worktree', 'add', '-qb', `lane-${round}`, worktree);
    execFileSync('bash', ['-c', 'echo changed > d0/f0.txt'], { cwd: worktree, env: scratch.env });
    scratch.git('-C', worktree, 'add', '-A');
    scratch.git('-C', worktree, 'commit', '-qm', 'Change');
    scratch.git('update-ref', `refs/heads/wave-${round}`, `lane-${round}`);
    scratch.git('worktree', 'remove', worktree);
  };
  const rounds = Array.from({ length: ROUNDS }, (_, round) => {
    let lane;
    const bare = timed(() => byHand(round));
    const whole = timed(() => ([lane] = scratch.json('run', 'plan.json').lanes));
    return [bare, Date.parse(lane.endedAt) - Date.parse(lane.startedAt), whole];
  });
  const [bare, ours, whole] = [0, 1, 2].map((side) => median(rounds.map((round) => round[side])));
  return {
    what: 'a writing lane in a repository of 5,000 files',
    value: ours / bare,
    limit: 2,
    unit: ' times the bare git commands',
    detail: `${ours} ms against ${bare.toFixed(0)} ms, medians of ${ROUNDS}; the whole of run takes ${whole.toFixed(0)} ms`,
  };
}
