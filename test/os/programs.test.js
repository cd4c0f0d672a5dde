import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect } from 'vitest';
import { findProgram, programExists, quoteCommand } from '../../src/os/programs.ts';
import { test } from '../support/world.js';

test('a program is the first executable file of its name on the PATH', ({ world }) => {
  world.write('a/tool/file', '');
  world.write('b/tool', '');
  const executable = world.write('c/tool', '', 0o755);
  expect(findProgram('tool', { PATH: 'a:b:c' }, world.dir)).toBe(executable);
  expect(findProgram('c/tool', { PATH: '' }, world.dir)).toBe(executable);
  expect(findProgram('tool', { PATH: 'b' }, world.dir)).toBeUndefined();
  expect(programExists('tool', { PATH: 'b' }, world.dir)).toBe(true);
});

test('a shell reads a quoted command back as the same words', ({ world }) => {
  const word = fc.string({ unit: fc.constantFrom(...'ab é\n\t\'"\\$*?~#=-{},!') });
  const property = fc.property(fc.array(word, { minLength: 1 }), (words) => {
    const printed = execFileSync('sh', ['-c', quoteCommand(['printf', '%s\\0', ...words])], { cwd: world.dir });
    expect(printed.toString().split('\0').slice(0, -1)).toEqual(words);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
