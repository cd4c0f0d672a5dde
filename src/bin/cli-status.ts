import { status } from '../cli/commands/status.ts';
import { main } from '../cli/main.ts';

void main(([, wave, json]) => status(wave, { json: json !== undefined }));
