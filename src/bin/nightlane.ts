#!/usr/bin/env node
import { shortcutFor } from '../cli/shortcuts.ts';
import { runHook } from '../gate/hook/quick-start.ts';

const args = process.argv.slice(2);
const shortcut = shortcutFor(args);
process.title = ['nightlane', ...args].join(' ');

if (shortcut === 'hook') void runHook(args[2] ?? '');
else require(`${__dirname}/cli-${shortcut ?? 'all'}.cjs`);
