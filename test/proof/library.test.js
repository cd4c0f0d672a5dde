import { describe, expect } from 'vitest';
import { test } from '../support/world.js';

/** Commits the library, makes the replacements in it, and checks. */
async function check(world, file, source, edits, others = {}) {
  world.commit({ 'nightlane.yaml': { check: { libraries: [file] } }, [file]: source, ...others });
  return recheck(world, file, source, edits);
}

async function recheck(world, file, source, edits) {
  for (const [from] of edits) expect(source).toContain(from);
  world.write(
    file,
    edits.reduce((text, [from, to]) => text.replace(from, to), source),
  );
  const result = await world.json('check');
  const summaries = (sealed) => result.findings.filter((each) => each.sealed === sealed).map(({ summary }) => summary);
  return { ...result, open: summaries(false), sealed: summaries(true) };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

const KIT = `
export const LIMITS = { name: 40, tags: 5 };
export const text = { shout: (words) => words.toUpperCase() + '!' };
export function postage(grams) { return grams > 750 ? 9 : 4; }
export function total(rows) { return rows.reduce((sum, row) => sum + row.price * row.count, 0); }
export function unit(code) { return /^[A-Z]{3}-\\d{4}$/.test(code) ? code.slice(4) : null; }
export function sorted(list) { return [...list].sort((a, b) => a - b); }
export function each(list, visit) { list.forEach((item) => { visit(item); }); }
export function root(n) { if (n < 0) throw new RangeError('negative'); return Math.sqrt(n); }
export async function later(n) { await new Promise((done) => setTimeout(done, 60_000)); return n * 2; }
export function* upTo(n) { for (let i = 0; i < n; i++) yield i; }
export const adder = (a) => (b) => a * 1 + b * 1;
export const ticket = () => [Date.now(), Math.random(), crypto.randomUUID()];
export default class Queue {
  items = [];
  static accepts(n) { return n % 2 === 0; }
  get size() { return this.items.length; }
  add(item) { this.items.push(item); return this; }
  take() { return this.items.shift(); }
}`;

describe.concurrent('a library', () => {
  test('gives one finding for each export or method that behaves differently', async ({ world }) => {
    const { code, open, sealed } = await check(world, 'kit.mjs', KIT, [
      ['name: 40, tags: 5', 'name: 41, tags: 6'],
      ["'!'", "'?'"],
      ['> 750', '>= 750'],
      [' * row.count', ''],
      ['slice(4)', 'slice(3)'],
      ['[...list]', 'list.slice(0, 0).concat(list.sort())'],
      ['visit(item);', 'visit(item); visit(item);'],
      ["throw new RangeError('negative')", 'return 0'],
      ['n * 2', 'n * 3'],
      ['i < n', 'i <= n'],
      ['+ b * 1', '- b * 1'],
      ['n % 2', 'n % 4'],
      ['shift()', 'pop()'],
    ]);
    expect(code).toBe(1);
    expect(sealed).toEqual(matching(/^root\(-.*before: throws RangeError\("negative"\)/));
    expect(open.sort()).toEqual(
      matching(
        /^LIMITS\.name is 41 \(before: is 40\); LIMITS\.tags/,
        /^adder\(.+\) → \(.+\) returns/,
        /^default\.accepts\(/,
        /^each\(.*calls listener/,
        /^later\(.+\) resolves to/,
        /^new default\(\) → .*\.take\(\) returns/,
        /^postage\(750\) returns 9 \(before: returns 4\)$/,
        /^sorted\(.*changes argument 1/,
        /^text\.shout\(/,
        /^total\(\[\{ price/,
        /^unit\("[A-Z]{3}-\d{4}"\)/,
        /^upTo\(.+\) yields/,
      ),
    );
  });

  test('is the same after a rewrite, and additive with more to offer', async ({ world }) => {
    const rewritten = await check(world, 'kit.mjs', KIT, [
      ['(words) => words.', '(line) => line.'],
      [
        'return rows.reduce((sum, row) => sum + row.price * row.count, 0);',
        'let sum = 0; for (const { count, price } of rows) sum += count * price; return sum;',
      ],
      ['n * 2', 'n + n'],
      ['list.forEach((item) => { visit(item); });', 'for (const item of list) visit(item);'],
      ['items = []', '#held = []; _cache = new Map()'],
      ...Array(3).fill(['this.items', 'this.#held']),
    ]);
    expect(rewritten).toMatchObject({ verdict: 'same', findings: [] });
    const extended = await recheck(world, 'kit.mjs', KIT, [
      ['export const text', 'export const extra = () => 1; export const text'],
      ['take()', 'peek() {} take()'],
    ]);
    expect(extended).toMatchObject({ code: 0, verdict: 'additive', findings: [] });
  });

  test('names what is gone once, and seals a module that no longer loads', async ({ world }) => {
    const { open } = await check(world, 'kit.mjs', KIT, [
      ['export const text', 'const text'],
      ['take()', 'remove()'],
    ]);
    expect(open.sort()).toEqual(['default#take is gone', 'text is gone']);
    const broken = await recheck(world, 'kit.mjs', KIT, [['export const text', 'nothing(); export const text']]);
    expect(broken).toMatchObject({ open: [], sealed: matching(/does not load.*nothing is not defined/) });
  });

  test('may be a CommonJS function, and takes inputs from its tests and README', async ({ world }) => {
    const source = `const digest = (text) => Buffer.from(text).toString('hex');
      module.exports = (word) => digest(word) === '736573616d65';
      module.exports.second = (word) => digest(word) === '78797a7a79';`;
    const others = {
      'test/door.js': "const open = require('..'); const word = 'sesame'; assert(open(word));",
      'README.md': "```js\ndoor.second('xyzzy')\n```\n",
    };
    const edits = [
      ["=== '73", "=== '00"],
      ["=== '78", "=== '00"],
    ];
    const { open } = await check(world, 'index.cjs', source, edits, others);
    expect(open.sort()).toEqual(matching(/^default\("sesame"\) returns false/, /^second\("xyzzy"\) returns false/));
  });

  test('seals a new crash, hang, exit or abort, and loses no other call to it', async ({ world }) => {
    const names = ['crashes', 'exits', 'grows', 'hangs', 'prints', 'works'];
    const source = names.map((name) => `exports.${name} = () => { return '${name}'; };`).join('\n');
    const { open, sealed } = await check(world, 'index.cjs', source, [
      ["return 'crashes'", 'return null.length'],
      ["return 'exits'", 'process.exit(3)'],
      ["return 'grows'", 'for (const all = []; ; ) all.push(Array(1e6).fill(0.5))'],
      ["return 'hangs'", 'for (const end = process.uptime() + 50; process.uptime() < end; );'],
      ["return 'prints'", "console.log('debug'); return 'prints'"],
      ["return 'works'", "return 'differs'"],
    ]);
    expect(sealed.sort()).toEqual(
      matching(
        /^crashes\(\) crashes with TypeError/,
        /^exits\(\) exits with 3/,
        /^grows\(\) does not finish/,
        /^hangs\(\) does not finish/,
      ),
    );
    expect(open.sort()).toEqual(matching(/^prints\(\).*prints "debug\\n"/, /^works\(\) returns "differs"/));
  });

  test('leaves out what proves nothing on the reference, and says so', async ({ world }) => {
    const kept = world.write(`${world.root}/kept.txt`, 'kept');
    const source = `
      exports.broken = () => null.length;
      exports.spins = (n) => { for (const end = process.uptime() + 50; n * 1 === 7 && process.uptime() < end; ); return 1; };
      exports.removes = () => require('node:fs').unlinkSync(${JSON.stringify(kept)});`;
    world.commit({ 'nightlane.yaml': { check: { confine: false, libraries: ['index.cjs'] } }, 'index.cjs': source });
    const { verdict, notChecked } = await recheck(world, 'index.cjs', source, [['null.length', '0']]);
    expect(verdict).toBe('same');
    expect(JSON.stringify(notChecked)).toMatch(
      /no input was found for broken.*do not finish.*spins\(7\).*write files.*removes\(\)/,
    );
    expect(world.read(kept)).toBe('kept');
  });
});
