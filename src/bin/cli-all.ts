import { main } from '../cli/main.ts';
import { buildProgram } from '../cli/program.ts';

void main((args) => buildProgram().parseAsync(args, { from: 'user' }));
