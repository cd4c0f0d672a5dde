import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import { DIST, test } from '../support/world.js';

const commandsUnder = (parent, path) =>
  parent.commands.flatMap((command) => {
    const name = `${path} ${command.name()}`;
    const operands = command.registeredArguments.map((each) =>
      each.required ? ` <${each.name()}>` : ` [${each.name()}]`,
    );
    return [
      name + operands.join(''),
      ...command.options.map(({ flags }) => `${name} ${flags}`),
      ...commandsUnder(command, name),
    ];
  });

/** Every key that a schema allows, and every value of a fixed set. */
function keysOf(schema, path) {
  if (typeof schema !== 'object') return [];
  const named = Object.entries(schema.properties ?? {});
  return [
    ...(schema.enum ?? []).map((value) => `${path} = ${value}`),
    ...named.flatMap(([key, inner]) => [`${path}.${key}`, ...keysOf(inner, `${path}.${key}`)]),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((choice) => keysOf(choice, path)),
    ...keysOf(schema.items ?? schema.additionalProperties, `${path}.*`),
  ];
}

test('the commands, flags, keys and exports are those that were released', async () => {
  const schemas = readdirSync(join(DIST, 'schemas')).flatMap((file) =>
    keysOf(JSON.parse(readFileSync(join(DIST, 'schemas', file), 'utf8')), file.split('.')[0]),
  );
  const library = Object.keys(await import(pathToFileURL(join(DIST, 'index.js')))).map((name) => `import { ${name} }`);
  const lines = [...new Set([...commandsUnder(buildProgram(), 'nightlane'), ...schemas, ...library])].sort();
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('surface.txt');
});

test('every flag that the docs and the help give to a command exists', () => {
  const flags = commandsUnder(buildProgram(), 'nightlane');
  const help = (command) => {
    let text = '';
    command.configureOutput({ writeOut: (part) => (text += part) }).outputHelp();
    return [text, ...command.commands.flatMap(help)];
  };
  const pages = [
    'README.md',
    ...readdirSync('docs')
      .filter((file) => file.endsWith('.md'))
      .map((file) => `docs/${file}`),
  ];
  const texts = [...help(buildProgram()), ...pages.map((page) => readFileSync(page, 'utf8'))];
  const uses = texts.flatMap((text) =>
    [...text.matchAll(/\b(nightlane [a-z]+)((?: (?!-- |[#|])[^\s`]+)*)/g)].flatMap(([, command, rest]) =>
      (rest.match(/--[a-z-]+/g) ?? []).map((flag) => [command, flag]),
    ),
  );
  const exists = ([command, flag]) =>
    flag === '--help' || flags.some((line) => line.startsWith(`${command} `) && line.split(' ').includes(flag));
  expect(uses.length).toBeGreaterThan(30);
  expect(uses.filter((use) => !exists(use))).toEqual([]);
});
