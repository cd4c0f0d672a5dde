import { status, sync } from '../cli/commands/service-status.ts';
import { main } from '../cli/main.ts';

void main(([, verb, json]) => (verb === 'sync' ? sync : status)([], { json: json !== undefined }));
