export { extend as default } from '../pi/extension.ts';
