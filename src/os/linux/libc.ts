import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type * as Koffi from 'koffi';

let loaded: { koffi: typeof Koffi; library: Koffi.LibraryHandle } | undefined;

/** Binds a C function on its first call, so that a command pays only for what it uses. */
export function libc<Args extends unknown[]>(declaration: string): (...args: Args) => number {
  let bound: ((...args: Args) => number) | undefined;
  return (...args) => {
    bound ??= load().library.func(declaration);
    return bound(...args);
  };
}

export function lastErrno(): string {
  return errnoName(load().koffi.errno());
}

export function errnoName(errno: number): string {
  return Object.entries(constants.errno).find(([, number]) => number === errno)?.[0] ?? `E${errno}`;
}

export function systemError(call: string, code = lastErrno()): Error {
  return Object.assign(new Error(`${call} failed with ${code}`), { code });
}

/** Required by its name, koffi would have Node load its ES module resolver: a twentieth of a keeper's start. */
function koffiPath(): string {
  return module.paths?.map((folder) => `${folder}/koffi/index.cjs`).find((path) => existsSync(path)) ?? 'koffi';
}

function load() {
  if (!loaded) {
    const koffi: typeof Koffi = require(koffiPath());
    // Node's own symbols include its C library, be that glibc or musl.
    loaded = { koffi, library: koffi.load(null) };
  }
  return loaded;
}
