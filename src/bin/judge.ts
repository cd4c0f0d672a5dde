// A bundle of its own, so that it can be started from V8's code cache.
export { hookAlone, warmUp } from '../gate/hook/alone.ts';
