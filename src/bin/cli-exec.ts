import { exec } from '../cli/commands/exec.ts';
import { main } from '../cli/main.ts';

void main((args) => exec(args.slice(2), {}));
