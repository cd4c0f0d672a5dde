import { statfsSync } from 'node:fs';
import { formatSize } from '../basics/size.ts';
import { attempt } from '../os/errno.ts';

const DEFAULT_RESERVE = 500e6;
const RESERVE_OF_SMALL_DISK = 0.1;

/** Says how little is free, if the folder's disk has less than `reserve` bytes left. */
export function diskShortage(folder: string, reserve?: number): string | undefined {
  const disk = attempt(() => statfsSync(folder));
  // Some network file systems state no size.
  if (!disk?.blocks) return undefined;
  const wanted = reserve ?? Math.min(DEFAULT_RESERVE, disk.blocks * disk.bsize * RESERVE_OF_SMALL_DISK);
  return disk.bavail * disk.bsize < wanted
    ? `less than ${formatSize(wanted)} is free on the disk of ${folder}`
    : undefined;
}
