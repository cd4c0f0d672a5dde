import { linuxForeground } from './linux/foreground.ts';
import { linuxProcesses } from './linux/processes.ts';
import { portableForeground, portableProcesses } from './portable/processes.ts';
import type { Foreground, Processes } from './types.ts';

// NIGHTLANE_OS=portable runs the fallback for other systems on Linux, where it can be tested.
const linux = process.platform === 'linux' && process.env.NIGHTLANE_OS !== 'portable';

export const processes: Processes = linux ? linuxProcesses : portableProcesses;
export const foreground: Foreground = linux ? linuxForeground : portableForeground;
