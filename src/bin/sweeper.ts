import { setPriority } from 'node:os';
import { attempt } from '../os/errno.ts';
import { collectGarbage } from '../upkeep/gc/collect.ts';

process.title = 'nightlane gc';
attempt(() => setPriority(19));
void collectGarbage({ cwd: process.argv[2] ?? '/', light: true });
