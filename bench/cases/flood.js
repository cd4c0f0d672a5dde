import { processesOfWave, readProc, until } from '../measure.js';

const print = (bytes) => `yes 'a line of output, about as long as those of a build' | head -c ${bytes}`;
const waitFor = (file) => `for ((i = 0; i < 400; i++)); do [ -e ${file} ] || sleep 0.05; done`;

export default async function flood(scratch) {
  const steps = [print(1e6), 'sleep 1', ': >warm', waitFor('go'), `${print(1e9)} && : >printed`, 'sleep 30'];
  const client = scratch.startWave('flood', 1, () => steps.join('; '));
  await until(() => scratch.has('warm'));
  const ours = processesOfWave(scratch, client);
  const before = ours.map(peakMegabytes);
  scratch.write('go');
  await until(() => scratch.has('printed'));
  const after = ours.map(peakMegabytes);
  const sizes = ours.map(({ role }, index) => `${role} ${before[index].toFixed(0)} to ${after[index].toFixed(0)}`);
  return {
    what: 'the process of ours that grew most while a lane printed 1 GB',
    value: Math.max(...after.map((size, index) => size / before[index])),
    // Room for the optimising compiler, which hot code wakes once.
    limit: 1.25,
    unit: ' times its size after 1 MB',
    detail: `peak resident MB: ${sizes.join(', ')}`,
  };
}

function peakMegabytes({ pid }) {
  return Number(/VmHWM:\s+(\d+)/.exec(readProc(pid, 'status'))[1]) / 1024;
}
