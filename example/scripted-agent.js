// The scripted agent. It is no model: it plays the lanes of the example plan from a script, so that no API key is needed.
import { spawn } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';

const prompt = readFileSync(0, 'utf8');
const lane = process.env.NIGHTLANE_LANE;

const SCRIPT = {
  survey() {
    return `src/ holds ${readdirSync('src').join(', ')}. slug() drops accented letters.`;
  },

  accents() {
    const source = readFileSync('src/slug.js', 'utf8');
    writeFileSync(
      'src/slug.js',
      source.replace('title\n', "title\n    .normalize('NFD')\n    .replace(/\\p{M}/gu, '')\n"),
    );
    appendFileSync(
      'test/slug.test.js',
      `\n${testCase('keeps accented letters', "slug('Les Misérables'), 'les-miserables'")}`,
    );
    // As real agents do, it forgets a process.
    spawn(process.execPath, ['-e', 'setTimeout(() => {}, 30000)'], { detached: true, stdio: 'ignore' }).unref();
    return 'slug() now keeps accented letters.';
  },

  // Its first attempt rounds the wrong way. The failed check comes back to it in the prompt.
  'reading-time'() {
    const round = prompt.includes('The task is not finished') ? 'ceil' : 'floor';
    writeFileSync(
      'src/reading-time.js',
      `export function readingTime(text) {\n  return Math.${round}(text.split(/\\s+/).length / 200);\n}\n`,
    );
    const imports =
      "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { readingTime } from '../src/reading-time.js';";
    writeFileSync(
      'test/reading-time.test.js',
      `${imports}\n\n${testCase('rounds up', "readingTime('Call me Ishmael.'), 1")}`,
    );
    return `Added readingTime(), which rounds with Math.${round}.`;
  },
};

function testCase(name, values) {
  return `test('${name}', () => {\n  assert.equal(${values});\n});\n`;
}

if (!SCRIPT[lane]) {
  console.error(`The scripted agent has no part for the lane "${lane}". Run it with a real agent: --agent claude`);
  process.exit(1);
}
await pause(800);
console.log(SCRIPT[lane]());
