export { wave } from '../cluster/workflow/wave.ts';
