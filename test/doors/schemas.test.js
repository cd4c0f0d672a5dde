import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { DIST, test } from '../support/world.js';

const ajv = new Ajv({ strict: false });
const [isPlan, isConfig] = ['plan', 'nightlane'].map((name) =>
  ajv.compile(JSON.parse(readFileSync(join(DIST, `schemas/${name}.schema.json`)))),
);

test('the schemas accept every plan and configuration in the docs', () => {
  const pages = [
    'README.md',
    'skills/nightlane-plans/SKILL.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const examples = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text)),
  );
  const whole = examples.filter(
    (example) => Object.keys(example).every((key) => key in isConfig.schema.properties) || example.lanes,
  );
  expect(whole.length).toBeGreaterThan(8);
  for (const example of whole) {
    const validate = example.lanes ? isPlan : isConfig;
    expect(validate(example), JSON.stringify([example, validate.errors])).toBe(true);
  }
});

test.for([
  [{ run: 'x', accept: 'one', deadline: 90, review: 'codex', fallback: 'pi', write: 'yes', needs: null }, true],
  [{ run: 'x', acept: 'one' }, false],
  [{ run: 'x', prompt: 'y' }, false],
  [{ run: 'x', deadline: 'soon' }, false],
  [{ run: 'x', id: 'No Good' }, false],
])('the lane %j is valid: %s', ([lane, isValid]) => {
  expect(isPlan({ lanes: [{ id: 'a', ...lane }] })).toBe(isValid);
});
