import { readFileSync } from 'node:fs';
import { type ChangeOrder, proveChange } from '../proof/change.ts';
import { messageOf } from '../store/errors.ts';
import { writeRecord } from '../store/files.ts';

process.title = 'nightlane prover';
const { result, ...order }: ChangeOrder & { result: string } = JSON.parse(readFileSync(0, 'utf8'));
proveChange(order, (what) => console.error(`waiting for ${what}`)).then(
  (proof) => {
    writeRecord(result, proof);
    console.log([proof.verdict, ...proof.findings.map(({ journey, summary }) => `${journey}: ${summary}`)].join('\n'));
  },
  (error) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  },
);
